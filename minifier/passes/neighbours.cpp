#include "minifier/passes/passes.h"

namespace fxsleuth::minifier {
namespace {

// A larger result is rarely one node and its setting.
constexpr size_t kLargestResult = 4;
constexpr size_t kMostPairs = 3;

} // namespace

void pairWithOtherNeighbours(Search& search) {
    const NodeSet kept = search.best();
    if (kept.size() <= 2 || kept.size() > kLargestResult)
        return;
    const SearchSpace& space = search.space();
    const size_t node = space.rarestOf(kept);
    size_t pairs = 0;
    for (const size_t neighbour : space[node].neighbours) {
        // With companions, a pair might be no smaller than what we have.
        if (contains(kept, neighbour) || !contains(search.plan().start, neighbour) ||
            !space[node].companions.empty() || !space[neighbour].companions.empty())
            continue;
        if (++pairs > kMostPairs)
            return;
        if (search.tryKeeping({node, neighbour})) {
            deleteSingleNodes(search);
            return;
        }
    }
}

} // namespace fxsleuth::minifier

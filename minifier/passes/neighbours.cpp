#include "minifier/passes/passes.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

// A larger result is rarely one node and its setting, and has too many neighbours to try.
constexpr size_t kLargestResult = 4;
constexpr size_t kMostPairs = 6;

} // namespace

void pairWithOtherNeighbours(Search& search) {
    const NodeSet kept = search.best();
    if (kept.size() <= 2 || kept.size() > kLargestResult)
        return;
    const SearchSpace& space = search.space();
    size_t pairs = 0;
    for (const size_t node : std::views::reverse(kept)) {
        for (const size_t neighbour : space.neighbours[node]) {
            // With companions, a pair might be no smaller than what we have.
            if (std::ranges::binary_search(kept, neighbour) || !space.companions[node].empty() ||
                !space.companions[neighbour].empty())
                continue;
            if (++pairs > kMostPairs)
                return;
            if (search.tryKeeping({node, neighbour})) {
                deleteSingleNodes(search);
                return;
            }
        }
    }
}

} // namespace fxsleuth::minifier

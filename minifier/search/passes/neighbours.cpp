#include "minifier/search/passes/passes.h"

#include <optional>

namespace fxsleuth::minifier {
namespace {

// A larger result is rarely one node and its setting.
constexpr size_t kLargestResult = 4;
constexpr size_t kMostPairs = 6;
constexpr size_t kRarity = 4;

/// The node that the fault is about, if the failure or a rare operator singles one out.
std::optional<size_t> findSubject(const Search& search) {
    const SearchSpace& space = search.space();
    for (const NodeSet& hint : search.plan().hints) {
        if (const NodeSet blamed = intersectionOf(hint, search.best()); !blamed.empty())
            return space.rarestOf(blamed);
    }
    const size_t rarest = space.rarestOf(search.best());
    const size_t next = space.rarestOf(differenceOf(search.best(), {rarest}));
    return space.usesOfOperator(rarest) * kRarity <= space.usesOfOperator(next) ? std::optional(rarest)
                                                                                : std::nullopt;
}

} // namespace

void pairWithOtherNeighbours(Search& search) {
    const NodeSet kept = search.best();
    if (kept.size() <= 2 || kept.size() > kLargestResult)
        return;
    const SearchSpace& space = search.space();
    const std::optional<size_t> subject = findSubject(search);
    if (!subject)
        return;
    const size_t node = *subject;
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

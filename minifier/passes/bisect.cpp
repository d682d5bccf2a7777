#include "minifier/passes/passes.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// Each needed node costs a bisection. Past this many, the answers are hardly monotone and deleting is
// cheaper.
constexpr size_t kMaxNeededNodes = 8;
constexpr size_t kNearbyHops = 2;

/// Puts the nodes nearest to the needed ones first. Returns how many lie within one hop, within two, and so
/// on.
std::vector<size_t> sortByDistance(const Search& search, const std::vector<size_t>& needed,
                                   std::vector<size_t>& rest) {
    const std::vector<size_t> distances = search.distancesFrom(needed);
    std::ranges::stable_sort(rest, {}, [&](size_t node) { return distances[node]; });
    std::vector<size_t> counts;
    for (size_t hops = 1; hops <= kNearbyHops; ++hops)
        counts.push_back(std::ranges::count_if(rest, [&](size_t node) { return distances[node] <= hops; }));
    return counts;
}

/// The fewest leading nodes of `rest` that fail together with `needed`, given that all do and none do not.
size_t shortestFailingPrefix(Search& search, const std::vector<size_t>& needed,
                             const std::vector<size_t>& rest, const std::vector<size_t>& guesses) {
    size_t passing = 0;
    size_t failing = rest.size();
    const auto narrow = [&](size_t length) {
        std::vector<size_t> nodes = needed;
        nodes.insert(nodes.end(), rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(length));
        (search.tryKeeping(std::move(nodes)) ? failing : passing) = length;
    };
    for (const size_t guess : guesses) {
        if (passing < guess && guess < failing)
            narrow(guess);
    }
    while (failing - passing > 1)
        narrow(passing + (failing - passing) / 2);
    return failing;
}

} // namespace

void bisectForNeededNodes(Search& search) {
    std::vector<size_t> needed;
    std::vector<size_t> rest = search.best();
    while (!rest.empty() && needed.size() < kMaxNeededNodes && !search.tryKeeping(needed)) {
        // The first round goes in running order: a prefix of the model computes from its real inputs.
        const auto guesses = needed.empty() ? std::vector<size_t>() : sortByDistance(search, needed, rest);
        const size_t length = shortestFailingPrefix(search, needed, rest, guesses);
        if (!search.confirmBest())
            return;
        needed.push_back(rest[length - 1]);
        rest.resize(length - 1);
    }
}

} // namespace fxsleuth::minifier

#include "minifier/search/passes/passes.h"
#include "minifier/search/passes/windows.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// Each needed node costs a bisection. Past this many, the answers are hardly monotone and deleting is
// cheaper.
constexpr size_t kMaxNeededNodes = 8;

/// Puts first the nodes that join two needed ones, and then the nearest. Returns where those of each sort
/// end.
std::vector<size_t> sortByDistance(const Search& search, const std::vector<size_t>& needed,
                                   std::vector<size_t>& rest) {
    std::vector<size_t> distances = search.space().distancesFrom(needed, search.best());
    for (const size_t node : rest) {
        const auto isNeeded = [&](size_t other) { return std::ranges::find(needed, other) != needed.end(); };
        if (std::ranges::count_if(search.space()[node].neighbours, isNeeded) > 1)
            distances[node] = 0;
    }
    std::ranges::stable_sort(rest, {}, [&](size_t node) { return distances[node]; });
    std::vector<size_t> counts;
    for (size_t hops = 0; hops <= kContextHops; ++hops)
        counts.push_back(std::ranges::count_if(rest, [&](size_t node) { return distances[node] <= hops; }));
    return counts;
}

/// The fewest leading nodes of `rest` that fail together with `needed`, given that all do and none do not.
size_t shortestFailingPrefix(Search& search, const std::vector<size_t>& needed,
                             const std::vector<size_t>& rest, const std::vector<size_t>& guesses) {
    size_t passing = 0;
    size_t failing = rest.size();
    const auto narrow = [&](size_t length) {
        std::vector<size_t> nodes(rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(length));
        nodes.insert(nodes.end(), needed.begin(), needed.end());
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
    if (search.best().empty())
        return;
    std::vector<size_t> needed = bisectByWindows(search);
    if (!search.confirmBest())
        return;
    std::vector<size_t> rest =
        differenceOf(intersectionOf(search.best(), nodeRange(0, needed.back())), needed);
    while (!search.tryKeeping(needed) && !rest.empty() && needed.size() < kMaxNeededNodes) {
        const std::vector<size_t> guesses = sortByDistance(search, needed, rest);
        const size_t length = shortestFailingPrefix(search, needed, rest, guesses);
        needed.push_back(rest[length - 1]);
        rest.resize(length - 1);
    }
}

} // namespace fxsleuth::minifier

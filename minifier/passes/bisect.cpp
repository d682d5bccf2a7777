#include "minifier/passes/passes.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// Each needed node costs a bisection. Past this many, the answers are hardly monotone and deleting is
// cheaper.
constexpr size_t kMaxNeededNodes = 8;
// Below this, a trial costs about the same whatever its size.
constexpr size_t kFewNodes = 64;
// After so many windows in a row have passed, one trial checks that the rest fails alone.
constexpr int kSuspiciousPasses = 2;

struct LastNeeded {
    size_t node = 0;
    /// False once the fault is known to span more than a window.
    bool mayBeLocal = true;
};

NodeSet slice(const std::vector<size_t>& nodes, size_t first, size_t end) {
    return {nodes.begin() + static_cast<std::ptrdiff_t>(first),
            nodes.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// The last node, in running order, that the failure needs. A prefix that passes says exactly that this node
/// comes later. A window, which leaves out most of the prefix that has passed, is cheaper to convert but says
/// so only of a local fault: one that spans the model passes every window, and then prefixes take over.
LastNeeded findLastNeededNode(Search& search) {
    const NodeSet order = search.best();
    const auto prefix = [&](size_t end) { return intersectionOf(slice(order, 0, end), search.best()); };
    const auto window = [&](size_t first, size_t end) {
        return search.space().withProducers(intersectionOf(slice(order, first, end), search.best()),
                                            kContextHops, search.best());
    };
    size_t passing = 0;
    size_t surelyPassing = 0;
    size_t failing = order.size();
    int passedWindows = 0;
    bool usesWindows = true;
    while (failing - passing > 1 || passedWindows > 0) {
        if (passedWindows == kSuspiciousPasses || failing - passing == 1) {
            usesWindows = search.tryKeeping(window(passing, failing));
            passing = surelyPassing = usesWindows ? passing : surelyPassing;
            passedWindows = 0;
            continue;
        }
        const size_t middle = passing + (failing - passing) / 2;
        const NodeSet exact = prefix(middle);
        const NodeSet nodes = usesWindows && exact.size() > kFewNodes ? window(passing, middle) : exact;
        if (search.tryKeeping(nodes)) {
            failing = middle;
            surelyPassing = passing;
            passedWindows = 0;
        } else if (nodes == exact) {
            passing = surelyPassing = middle;
            passedWindows = 0;
        } else {
            passing = middle;
            ++passedWindows;
        }
    }
    return {.node = order[failing - 1], .mayBeLocal = usesWindows};
}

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
        std::vector<size_t> nodes = slice(rest, 0, length);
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
    const LastNeeded last = findLastNeededNode(search);
    std::vector<size_t> needed{last.node};
    if (!search.confirmBest())
        return;
    std::vector<size_t> rest = intersectionOf(search.best(), nodeRange(0, needed[0]));
    while (!search.tryKeeping(needed) && !rest.empty() && needed.size() < kMaxNeededNodes) {
        std::vector<size_t> guesses = sortByDistance(search, needed, rest);
        if (!last.mayBeLocal && needed.size() == 1)
            guesses.clear();
        const size_t length = shortestFailingPrefix(search, needed, rest, guesses);
        needed.push_back(rest[length - 1]);
        rest.resize(length - 1);
    }
}

} // namespace fxsleuth::minifier

#include "minifier/search/passes/windows.h"

#include "minifier/search/passes/passes.h"

#include <algorithm>
#include <optional>

namespace fxsleuth::minifier {
namespace {

// Below this, a trial costs about the same whatever its size.
constexpr size_t kFewNodes = 64;
// After so many passes in a row, one trial checks that what is left still fails. A third region is rarer than
// a second.
constexpr int kSuspiciousWithOneWindow = 2;
constexpr int kSuspiciousWithTwoWindows = 5;

/// Of positions in the nodes that the round began with. A needed node is taken to lie in it.
struct Interval {
    size_t first = 0;
    size_t end = 0;

    size_t length() const { return end - first; }
    Interval firstHalf() const { return {first, first + length() / 2}; }
};

class Round {
public:
    explicit Round(Search& search) : m_search(search), m_order(search.best()), m_last{0, m_order.size()} {}

    NodeSet run() {
        if (narrowOneWindow())
            return {m_order[m_last.first]};
        if (auto pair = narrowTwoWindows())
            return std::move(*pair);
        while (m_last.length() > 1)
            halve(m_last, nodesIn({0, m_last.firstHalf().end}));
        return {m_order[m_last.first]};
    }

private:
    NodeSet nodesIn(Interval interval) const {
        const NodeSet nodes(m_order.begin() + static_cast<std::ptrdiff_t>(interval.first),
                            m_order.begin() + static_cast<std::ptrdiff_t>(interval.end));
        return intersectionOf(nodes, m_search.best());
    }

    NodeSet window(Interval interval) const {
        return m_search.space().withProducers(nodesIn(interval), kContextHops, m_search.best());
    }

    std::vector<size_t> windows(Interval a, Interval b) const {
        std::vector<size_t> nodes = window(a);
        std::ranges::copy(window(b), std::back_inserter(nodes));
        return nodes;
    }

    /// `nodes` stand for the interval's first half. Returns whether they fail.
    bool halve(Interval& interval, std::vector<size_t> nodes) {
        const bool fails = m_search.tryKeeping(std::move(nodes));
        (fails ? interval.end : interval.first) = interval.firstHalf().end;
        return fails;
    }

    /// If that proves wrong, it leaves the interval as it was when last certain.
    bool narrowOneWindow() {
        size_t certainFirst = 0;
        for (int passes = 0; m_last.length() > 1 || passes > 0;) {
            bool isCertain = true;
            if (passes < kSuspiciousWithOneWindow && m_last.length() > 1) {
                const NodeSet prefix = nodesIn({0, m_last.firstHalf().end});
                const NodeSet nodes = prefix.size() > kFewNodes ? window(m_last.firstHalf()) : prefix;
                isCertain = halve(m_last, nodes) || nodes == prefix;
            } else if (!m_search.tryKeeping(window(m_last))) {
                m_last.first = certainFirst;
                return false;
            }
            passes = isCertain ? 0 : passes + 1;
            certainFirst = isCertain ? m_last.first : certainFirst;
        }
        return true;
    }

    /// Halves the longer of the two in turn, so that candidates shrink as fast as with one.
    std::optional<NodeSet> narrowTwoWindows() {
        Interval early{0, m_last.first};
        Interval late = m_last;
        for (int passes = 0; early.length() > 1 || late.length() > 1;) {
            bool fails = true;
            if (passes == kSuspiciousWithTwoWindows) {
                if (!m_search.tryKeeping(windows(early, late)))
                    return std::nullopt;
            } else if (early.length() > late.length()) {
                fails = halve(early, windows(early.firstHalf(), late));
            } else {
                fails = halve(late, windows(early, late.firstHalf()));
            }
            passes = fails ? 0 : passes + 1;
            m_last = fails ? late : m_last;
        }
        // Unless the pair fails, the last trials may have misled us about where the later node is.
        NodeSet pair{m_order[early.first], m_order[late.first]};
        if (early.length() == 1 && (m_search.tryKeeping(pair) || m_last.length() == 1))
            return pair;
        return std::nullopt;
    }

    Search& m_search;
    const NodeSet m_order;
    /// Holds the last needed node.
    Interval m_last;
};

} // namespace

NodeSet bisectByWindows(Search& search) {
    return Round(search).run();
}

} // namespace fxsleuth::minifier

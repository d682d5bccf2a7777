#include "minifier/search/twins.h"

#include <algorithm>
#include <optional>

namespace fxsleuth::minifier {
namespace {

class Matcher {
public:
    Matcher(const SearchSpace& space, const Place& place, const NodeSet& nodes, Likeness likeness)
        : m_space(space), m_nodes(nodes), m_likeness(likeness), m_pattern(place.nodes) {
        const std::vector<size_t> distances = space.distancesFrom({place.key}, place.nodes);
        std::ranges::stable_sort(m_pattern, {}, [&](size_t node) { return distances[node]; });
    }

    /// Takes the first node that fits at each step. A twin that this misses is found as a culprit later.
    std::optional<Place> matchAt(size_t key) const {
        if (key == m_pattern[0] || !areAlike(key, m_pattern[0]))
            return std::nullopt;
        std::vector<size_t> matched{key};
        while (matched.size() < m_pattern.size()) {
            const auto next = findNext(matched);
            if (!next)
                return std::nullopt;
            matched.push_back(*next);
        }
        return Place{.nodes = m_space.withCompanions(matched), .key = key};
    }

private:
    bool areAlike(size_t a, size_t b) const {
        return m_likeness == Likeness::Kind ? m_space[a].kind == m_space[b].kind
                                            : m_space[a].op == m_space[b].op;
    }

    /// 1 if a feeds b, -1 if b feeds a, else 0.
    int edge(size_t a, size_t b) const {
        if (std::ranges::find(m_space[a].neighbours, b) == m_space[a].neighbours.end())
            return 0;
        return a < b ? 1 : -1;
    }

    bool fits(size_t node, const std::vector<size_t>& matched) const {
        const size_t wanted = m_pattern[matched.size()];
        if (!areAlike(node, wanted) || !contains(m_nodes, node))
            return false;
        for (size_t i = 0; i < matched.size(); ++i) {
            if (node == matched[i] || edge(node, matched[i]) != edge(wanted, m_pattern[i]))
                return false;
        }
        return true;
    }

    std::optional<size_t> findNext(const std::vector<size_t>& matched) const {
        for (const size_t from : matched) {
            for (const size_t node : m_space[from].neighbours) {
                if (fits(node, matched))
                    return node;
            }
        }
        return std::nullopt;
    }

    const SearchSpace& m_space;
    const NodeSet& m_nodes;
    Likeness m_likeness;
    /// The place's nodes, nearest to its key first.
    std::vector<size_t> m_pattern;
};

} // namespace

std::vector<Place> findTwins(const SearchSpace& space, const Place& place, const NodeSet& nodes,
                             Likeness likeness) {
    const Matcher matcher(space, place, nodes, likeness);
    std::vector<Place> twins;
    for (const size_t node : nodes) {
        auto twin = matcher.matchAt(node);
        if (twin && twin->nodes != place.nodes)
            twins.push_back(std::move(*twin));
    }
    return twins;
}

} // namespace fxsleuth::minifier

#pragma once

#include "minifier/node_set.h"

#include <unordered_map>

namespace fxsleuth::minifier {

/// All that a search knows of a model.
class SearchSpace {
public:
    struct Point {
        /// The nodes that feed it, which come before it, and those that it feeds.
        std::vector<size_t> neighbours;
        /// The nodes that must stay while it does.
        std::vector<size_t> companions;
        /// Equal for nodes with the same operator.
        size_t op = 0;
        /// Equal for nodes with the same operator, arguments and types.
        size_t kind = 0;
        size_t method = 0;
    };

    explicit SearchSpace(std::vector<Point> points);

    size_t size() const { return m_points.size(); }
    const Point& operator[](size_t node) const { return m_points[node]; }

    /// Takes nodes in any order.
    NodeSet withCompanions(std::vector<size_t> nodes) const;
    /// `nodes` without `dropped`, and without those that cannot stay without them.
    NodeSet without(const NodeSet& nodes, std::vector<size_t> dropped) const;
    bool isCompanion(size_t node) const { return !m_dependants[node].empty(); }

    /// For each node, the fewest edges to one of `sources` within `nodes`, or size() if none leads there.
    std::vector<size_t> distancesFrom(const std::vector<size_t>& sources, const NodeSet& nodes) const;
    /// Those of `nodes` that are at most so many edges from one of `sources`.
    NodeSet around(const NodeSet& sources, size_t hops, const NodeSet& nodes) const;
    /// `sources`, and those of `nodes` that feed them through at most so many edges.
    NodeSet withProducers(const NodeSet& sources, size_t hops, const NodeSet& nodes) const;

    /// How many nodes have this one's operator.
    size_t usesOfOperator(size_t node) const { return m_uses.at(m_points[node].op); }
    /// The one of `nodes` that a fault is most likely about: the last with the model's rarest operator,
    /// among those that are nobody's companion.
    size_t rarestOf(const NodeSet& nodes) const;

private:
    std::vector<Point> m_points;
    /// For each node, those whose companion it is.
    std::vector<std::vector<size_t>> m_dependants;
    std::unordered_map<size_t, size_t> m_uses;
};

} // namespace fxsleuth::minifier

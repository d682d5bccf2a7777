#include "minifier/search/space.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

/// The nodes, and all that the edges lead to from them.
template <typename EdgesOf>
NodeSet closureOf(std::vector<size_t> nodes, size_t size, const EdgesOf& edgesOf) {
    std::vector<bool> isReached(size);
    NodeSet reached;
    while (!nodes.empty()) {
        const size_t node = nodes.back();
        nodes.pop_back();
        if (isReached[node])
            continue;
        isReached[node] = true;
        reached.push_back(node);
        nodes.insert(nodes.end(), edgesOf(node).begin(), edgesOf(node).end());
    }
    std::ranges::sort(reached);
    return reached;
}

} // namespace

SearchSpace::SearchSpace(std::vector<Point> points)
    : m_points(std::move(points)), m_dependants(m_points.size()) {
    for (size_t node = 0; node < size(); ++node) {
        ++m_uses[m_points[node].op];
        for (const size_t companion : m_points[node].companions)
            m_dependants[companion].push_back(node);
    }
}

NodeSet SearchSpace::withCompanions(std::vector<size_t> nodes) const {
    return closureOf(std::move(nodes), size(),
                     [&](size_t node) -> const auto& { return m_points[node].companions; });
}

NodeSet SearchSpace::without(const NodeSet& nodes, std::vector<size_t> dropped) const {
    return differenceOf(nodes, closureOf(std::move(dropped), size(),
                                         [&](size_t node) -> const auto& { return m_dependants[node]; }));
}

std::vector<size_t> SearchSpace::distancesFrom(const std::vector<size_t>& sources,
                                               const NodeSet& nodes) const {
    std::vector<size_t> distances(size(), size());
    std::vector<size_t> queue = sources;
    for (const size_t source : sources)
        distances[source] = 0;
    for (size_t next = 0; next < queue.size(); ++next) {
        const size_t node = queue[next];
        for (const size_t neighbour : m_points[node].neighbours) {
            if (distances[neighbour] == size() && contains(nodes, neighbour)) {
                distances[neighbour] = distances[node] + 1;
                queue.push_back(neighbour);
            }
        }
    }
    return distances;
}

NodeSet SearchSpace::around(const NodeSet& sources, size_t hops, const NodeSet& nodes) const {
    const std::vector<size_t> distances = distancesFrom(sources, nodes);
    NodeSet near = nodes;
    std::erase_if(near, [&](size_t node) { return distances[node] > hops || distances[node] == size(); });
    return near;
}

NodeSet SearchSpace::withProducers(const NodeSet& sources, size_t hops, const NodeSet& nodes) const {
    NodeSet reached = sources;
    for (size_t hop = 0; hop < hops; ++hop) {
        for (const size_t node : NodeSet(reached)) {
            std::ranges::copy_if(m_points[node].neighbours, std::back_inserter(reached),
                                 [&](size_t other) { return other < node && contains(nodes, other); });
        }
        reached = toNodeSet(std::move(reached));
    }
    return reached;
}

size_t SearchSpace::rarestOf(const NodeSet& nodes) const {
    return std::ranges::min(std::views::reverse(nodes), {},
                            [&](size_t node) { return std::pair(isCompanion(node), usesOfOperator(node)); });
}

} // namespace fxsleuth::minifier

#include "core/builtin/passes/layout/minimum_cut.h"

#include <algorithm>

// Dinic's algorithm, without recursion: a path may be as long as the model is deep.
namespace fxsleuth::builtin {
namespace {

constexpr int kUnreachable = -1;

} // namespace

size_t FlowNetwork::addVertex() {
    m_edgesFrom.emplace_back();
    return m_edgesFrom.size() - 1;
}

void FlowNetwork::addEdge(size_t from, size_t to, int64_t capacity) {
    if (from == to || from == kSink || to == kSource)
        return;
    m_edgesFrom.at(from).push_back(m_edges.size());
    m_edges.push_back({to, capacity});
    m_edgesFrom.at(to).push_back(m_edges.size());
    m_edges.push_back({from, 0});
}

std::vector<bool> FlowNetwork::cut() {
    for (measureDistancesToSink(); m_distances[kSource] != kUnreachable; measureDistancesToSink())
        saturateShortestPaths();
    std::vector<bool> isWithSource;
    isWithSource.reserve(m_distances.size());
    for (const int distance : m_distances)
        isWithSource.push_back(distance == kUnreachable);
    return isWithSource;
}

void FlowNetwork::measureDistancesToSink() {
    m_distances.assign(m_edgesFrom.size(), kUnreachable);
    m_distances[kSink] = 0;
    std::vector<size_t> queue{kSink};
    for (size_t i = 0; i < queue.size(); ++i) {
        const size_t vertex = queue[i];
        for (const size_t edge : m_edgesFrom[vertex]) {
            const size_t neighbour = m_edges[edge].to;
            if (m_edges[edge ^ 1].spare > 0 && m_distances[neighbour] == kUnreachable) {
                m_distances[neighbour] = m_distances[vertex] + 1;
                queue.push_back(neighbour);
            }
        }
    }
}

void FlowNetwork::saturateShortestPaths() {
    std::vector<size_t> edgesTried(m_edgesFrom.size(), 0);
    std::vector<size_t> path;
    const auto spareOf = [&](size_t edge) { return m_edges[edge].spare; };
    while (true) {
        const size_t vertex = path.empty() ? kSource : m_edges[path.back()].to;
        if (vertex == kSink) {
            const auto narrowest = std::ranges::min_element(path, {}, spareOf);
            const int64_t flow = spareOf(*narrowest);
            for (const size_t edge : path) {
                m_edges[edge].spare -= flow;
                m_edges[edge ^ 1].spare += flow;
            }
            path.erase(narrowest, path.end());
        } else if (edgesTried[vertex] < m_edgesFrom[vertex].size()) {
            const size_t edge = m_edgesFrom[vertex][edgesTried[vertex]];
            if (spareOf(edge) > 0 && m_distances[m_edges[edge].to] == m_distances[vertex] - 1)
                path.push_back(edge);
            else
                ++edgesTried[vertex];
        } else if (path.empty()) {
            return;
        } else {
            m_distances[vertex] = kUnreachable;
            path.pop_back();
        }
    }
}

} // namespace fxsleuth::builtin

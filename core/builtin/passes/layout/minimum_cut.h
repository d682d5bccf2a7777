#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace fxsleuth::builtin {

/// A directed graph with capacities, to be parted between a source and a sink.
class FlowNetwork {
public:
    static constexpr size_t kSource = 0;
    static constexpr size_t kSink = 1;
    /// No cut crosses such an edge, if the other capacities add up to less. No path may have only these.
    static constexpr int64_t kUnlimited = int64_t{1} << 62;

    size_t addVertex();
    /// A cut pays the capacity if `from` is on the source's side and `to` on the sink's.
    void addEdge(size_t from, size_t to, int64_t capacity);

    /// Whether each vertex is on the source's side of the cheapest cut; of several, the one where most are.
    /// It uses up the capacities.
    std::vector<bool> cut();

private:
    struct Edge {
        size_t to;
        int64_t spare;
    };

    void measureDistancesToSink();
    void saturateShortestPaths();

    /// Edge `i ^ 1` is the reverse of edge `i`.
    std::vector<Edge> m_edges;
    std::vector<std::vector<size_t>> m_edgesFrom{2};
    std::vector<int> m_distances;
};

} // namespace fxsleuth::builtin

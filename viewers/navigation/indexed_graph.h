#pragma once

#include "core/graph/graph_index.h"
#include "viewers/origins.h"

#include <limits>
#include <mutex>

namespace fxsleuth::viewers {

/// A graph with indexes that are built on first use, by whichever thread asks. Nodes go by position.
class IndexedGraph {
public:
    explicit IndexedGraph(std::shared_ptr<const Graph> graph) : m_graph(std::move(graph)) {}

    const Graph& graph() const { return *m_graph; }
    const std::shared_ptr<const Graph>& shared() const { return m_graph; }
    const GraphIndex& index() const;

    /// The nodes that came from any of `origins`, in the graph's order.
    std::vector<size_t> nodesFrom(const OriginSet& origins) const;
    /// Null if no node came from it.
    const Node* firstNodeFrom(std::string_view origin) const;

private:
    void build() const;

    std::shared_ptr<const Graph> m_graph;
    mutable std::once_flag m_built;
    mutable std::optional<GraphIndex> m_index;
    mutable std::unordered_map<std::string_view, std::vector<size_t>> m_nodesByOrigin;
};

enum class TraceDirection { Producers, Consumers };

inline constexpr int kWholeCone = std::numeric_limits<int>::max();

struct Trace {
    /// Nodes, user inputs and kReturnOrigin, without those that it started from.
    OriginSet found;
    /// Whether more steps would find nothing more.
    bool isComplete = true;
};

/// What lies at most `steps` edges upstream or downstream of `start`. Weights are not followed.
Trace trace(const IndexedGraph& graph, const OriginSet& start, TraceDirection direction, int steps);

} // namespace fxsleuth::viewers

#pragma once

#include "core/graph/graph.h"

namespace fxsleuth {

/// Who defines and who reads each value. Nodes go by position. The graph must outlive it, unchanged.
class GraphIndex {
public:
    explicit GraphIndex(const Graph& graph);

    std::optional<size_t> findNode(std::string_view name) const;
    /// Empty for an input.
    std::optional<size_t> producerOf(std::string_view value) const;
    /// Null for a node's result.
    const Input* findInput(std::string_view value) const;
    const std::vector<size_t>& usersOf(std::string_view value) const;
    bool isOutput(std::string_view value) const;

    /// The nodes that feed a node, and those that it feeds, each once.
    const std::vector<size_t>& producers(size_t node) const { return m_producers[node]; }
    const std::vector<size_t>& consumers(size_t node) const { return m_consumers[node]; }

private:
    struct Value {
        std::optional<size_t> producer;
        const Input* input = nullptr;
        std::vector<size_t> users;
        bool isOutput = false;
    };

    const Value& valueNamed(std::string_view name) const;

    std::unordered_map<std::string_view, size_t> m_nodes;
    std::unordered_map<std::string_view, Value> m_values;
    std::vector<std::vector<size_t>> m_producers;
    std::vector<std::vector<size_t>> m_consumers;
};

} // namespace fxsleuth

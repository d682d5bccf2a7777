#include "core/graph/graph_index.h"

namespace fxsleuth {
namespace {

/// Nodes are visited in order, so a repeat can only be the last entry.
bool appendOnce(std::vector<size_t>& nodes, size_t node) {
    if (!nodes.empty() && nodes.back() == node)
        return false;
    nodes.push_back(node);
    return true;
}

} // namespace

GraphIndex::GraphIndex(const Graph& graph)
    : m_producers(graph.nodes.size()), m_consumers(graph.nodes.size()) {
    for (const Input& input : graph.inputs)
        m_values[input.name].input = &input;
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        m_nodes[node.name] = position;
        for (const NamedArgument& argument : node.arguments) {
            argument.value.forEachValue([&](const std::string& name) {
                Value& value = m_values[name];
                appendOnce(value.users, position);
                if (value.producer && appendOnce(m_consumers[*value.producer], position))
                    m_producers[position].push_back(*value.producer);
            });
        }
        for (const std::string& result : node.results) {
            if (!result.empty())
                m_values[result].producer = position;
        }
    }
    for (const Output& output : graph.outputs)
        output.value.forEachValue([&](const std::string& name) { m_values[name].isOutput = true; });
}

std::optional<size_t> GraphIndex::findNode(std::string_view name) const {
    const auto found = m_nodes.find(name);
    return found == m_nodes.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> GraphIndex::producerOf(std::string_view value) const {
    return valueNamed(value).producer;
}

const Input* GraphIndex::findInput(std::string_view value) const {
    return valueNamed(value).input;
}

const std::vector<size_t>& GraphIndex::usersOf(std::string_view value) const {
    return valueNamed(value).users;
}

bool GraphIndex::isOutput(std::string_view value) const {
    return valueNamed(value).isOutput;
}

const GraphIndex::Value& GraphIndex::valueNamed(std::string_view name) const {
    static const Value unknown;
    const auto found = m_values.find(name);
    return found == m_values.end() ? unknown : found->second;
}

} // namespace fxsleuth

#include "core/graph/uses.h"

namespace fxsleuth {

std::unordered_set<std::string> findUsedValues(const Graph& graph) {
    std::unordered_set<std::string> used;
    const auto use = [&](const std::string& name) { used.insert(name); };
    for (const Node& node : graph.nodes) {
        for (const NamedArgument& argument : node.arguments)
            argument.value.forEachValue(use);
    }
    for (const Output& output : graph.outputs)
        output.value.forEachValue(use);
    return used;
}

std::vector<std::string> outputValues(const Graph& graph) {
    std::vector<std::string> values;
    for (const Output& output : graph.outputs) {
        const auto* value = output.value.as<ValueRef>();
        if (output.isForUser() && value != nullptr && graph.typeOf(value->name).isTensor())
            values.push_back(value->name);
    }
    return values;
}

void replaceUses(Graph& graph, const std::function<Argument(const std::string&)>& replacement) {
    for (Node& node : graph.nodes)
        node.replaceOperands(replacement);
    for (Output& output : graph.outputs)
        output.value.replaceValues(replacement);
}

void replaceUses(Graph& graph, const std::string& value, const Argument& replacement) {
    replaceUses(graph, [&](const std::string& name) { return name == value ? replacement : ValueRef{name}; });
}

} // namespace fxsleuth

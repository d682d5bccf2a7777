#include "minifier/cut/value_roles.h"

#include <algorithm>
#include <limits>

namespace fxsleuth::minifier {

ValueRoles::ValueRoles(const Graph& graph, const Recording& recording)
    : m_recording(recording), m_variableSince(recording.storages.size(), std::numeric_limits<size_t>::max()) {
    findTokens(graph);
    findVariableValues(graph);
}

const Input* ValueRoles::findChain(const std::string& value) const {
    const auto found = m_tokens.find(value);
    return found == m_tokens.end() ? nullptr : found->second;
}

bool ValueRoles::isTensor(const std::string& value) const {
    return m_recording.tensors.contains(value) && !m_tokens.contains(value);
}

bool ValueRoles::isConstant(const std::string& value, size_t position) const {
    const auto view = m_recording.tensors.find(value);
    return !m_variableValues.contains(value) &&
           (view == m_recording.tensors.end() || position < m_variableSince[view->second.storage]);
}

void ValueRoles::findTokens(const Graph& graph) {
    for (const Input& input : graph.inputs) {
        if (input.kind == InputKind::Token)
            m_tokens[input.name] = &input;
    }
    for (const Node& node : graph.nodes) {
        if (node.op != "higher_order.with_effects" || node.arguments.empty() || node.results.empty())
            continue;
        const auto* token = node.arguments[0].value.as<ValueRef>();
        if (token != nullptr && m_tokens.contains(token->name) && !node.results[0].empty())
            m_tokens.emplace(node.results[0], m_tokens.at(token->name));
    }
}

void ValueRoles::findVariableValues(const Graph& graph) {
    // A weight that the program changes is state, and no converter may fold it.
    for (const Input& input : graph.inputs) {
        const auto view = m_recording.tensors.find(input.name);
        if (!input.isWeight() ||
            (view != m_recording.tensors.end() && m_recording.storages[view->second.storage].size() > 1))
            m_variableValues.insert(input.name);
    }
    for (const Output& output : graph.outputs) {
        if (const Input* input = isMutation(output) ? findTarget(graph, output) : nullptr)
            m_variableValues.insert(input->name);
    }
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        if (std::ranges::all_of(node.operands(),
                                [&](const auto& value) { return isConstant(value, position); }))
            continue;
        m_variableValues.insert(node.results.begin(), node.results.end());
        for (const size_t storage : m_recording.writes.at(position))
            m_variableSince[storage] = std::min(m_variableSince[storage], position + 1);
    }
}

bool isMutation(const Output& output) {
    return output.kind == OutputKind::BufferMutation || output.kind == OutputKind::ParameterMutation ||
           output.kind == OutputKind::InputMutation;
}

bool isGradient(const Output& output) {
    return output.kind == OutputKind::ParameterGradient || output.kind == OutputKind::InputGradient;
}

const Input* findTarget(const Graph& graph, const Output& output) {
    const bool isUsers = output.kind == OutputKind::InputMutation || output.kind == OutputKind::InputGradient;
    const auto found = std::ranges::find_if(graph.inputs, [&](const Input& input) {
        return isUsers ? input.name == output.target : input.isWeight() && input.target == output.target;
    });
    return found == graph.inputs.end() ? nullptr : &*found;
}

} // namespace fxsleuth::minifier

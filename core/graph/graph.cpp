#include "core/graph/graph.h"

#include "core/support/error.h"

#include <algorithm>
#include <unordered_set>

namespace fxsleuth {

ValueType ValueType::of(const Tensor& tensor) {
    return {.dtype = tensor.dtype(),
            .shape = tensor.shape(),
            .strides = tensor.strides(),
            .offset = tensor.offset()};
}

const Argument* Node::findArgument(std::string_view argumentName) const {
    const auto found = std::ranges::find(arguments, argumentName, &NamedArgument::name);
    return found == arguments.end() ? nullptr : &found->value;
}

const Argument& Node::argument(std::string_view argumentName) const {
    if (const Argument* found = findArgument(argumentName))
        return *found;
    throw Error("node {} ({}) has no argument {}", name, op, argumentName);
}

std::vector<std::string> Node::operands() const {
    std::vector<std::string> names;
    std::unordered_set<std::string_view> seen;
    for (const NamedArgument& named : arguments) {
        named.value.forEachValue([&](const std::string& value) {
            if (seen.insert(value).second)
                names.push_back(value);
        });
    }
    return names;
}

void Node::replaceOperands(const std::function<Argument(const std::string&)>& replacement) {
    for (NamedArgument& named : arguments)
        named.value.replaceValues(replacement);
}

const ValueType& Graph::typeOf(const std::string& value) const {
    const auto found = types.find(value);
    if (found == types.end())
        throw Error("the value {} has no type", value);
    return found->second;
}

const Tensor* Graph::findWeight(const std::string& value) const {
    const auto found = weights.find(value);
    return found == weights.end() ? nullptr : &found->second;
}

void Graph::addConstant(const std::string& name, const Tensor& data) {
    auto position = inputs.end();
    while (position != inputs.begin() && std::prev(position)->kind == InputKind::User)
        --position;
    inputs.insert(position, {.kind = InputKind::Constant, .name = name, .target = name});
    types[name] = ValueType::of(data);
    weights[name] = data;
}

std::vector<const Input*> Graph::userInputs() const {
    std::vector<const Input*> found;
    for (const Input& input : inputs) {
        if (input.kind == InputKind::User)
            found.push_back(&input);
    }
    return found;
}

void validate(const Graph& graph) {
    std::unordered_set<std::string_view> values;
    std::unordered_set<std::string_view> nodes;
    const auto define = [&](const std::string& value) {
        graph.typeOf(value);
        if (!values.insert(value).second)
            throw Error("the value {} is defined twice", value);
    };
    const auto use = [&](const Argument& argument, std::string_view user) {
        argument.forEachValue([&](const std::string& value) {
            if (!values.contains(value))
                throw Error("{} uses the value {}, which nothing before it defines", user, value);
        });
    };
    for (const Input& input : graph.inputs) {
        if (!input.literal)
            define(input.name);
    }
    for (const Node& node : graph.nodes) {
        if (!nodes.insert(node.name).second)
            throw Error("two nodes are named {}", node.name);
        for (const NamedArgument& argument : node.arguments) {
            use(argument.value, node.name);
            if (const auto* subgraph = argument.value.as<Subgraph>())
                validate(*subgraph->graph);
        }
        for (const std::string& result : node.results) {
            if (!result.empty())
                define(result);
        }
    }
    for (const Output& output : graph.outputs)
        use(output.value, "an output");
}

std::string_view nameOf(InputKind kind) {
    switch (kind) {
    case InputKind::User: return "user input";
    case InputKind::Parameter: return "parameter";
    case InputKind::Buffer: return "buffer";
    case InputKind::Constant: return "constant tensor";
    case InputKind::Object: return "custom object";
    case InputKind::Token: return "token";
    }
    return {};
}

std::string_view nameOf(OutputKind kind) {
    switch (kind) {
    case OutputKind::User: return "user output";
    case OutputKind::Loss: return "loss";
    case OutputKind::BufferMutation: return "buffer mutation";
    case OutputKind::ParameterMutation: return "parameter mutation";
    case OutputKind::InputMutation: return "input mutation";
    case OutputKind::ParameterGradient: return "parameter gradient";
    case OutputKind::InputGradient: return "input gradient";
    case OutputKind::Token: return "token";
    }
    return {};
}

std::string_view shortOperatorName(std::string_view op) {
    op.remove_prefix(op.find('.') + 1);
    return op.substr(0, op.find('.'));
}

} // namespace fxsleuth

#include "viewers/structure/delegates.h"

#include "core/artifact/kernels.h"

#include <fmt/format.h>

#include <span>

namespace fxsleuth::viewers {
namespace {

using Renaming = std::unordered_map<std::string, std::string>;

bool isBody(const NamedArgument& argument) {
    return argument.value.as<Subgraph>() != nullptr;
}

/// Null unless the node calls a delegate that could be decoded.
const Graph* bodyOf(const Node& call) {
    const auto body = std::ranges::find_if(call.arguments, isBody);
    return isDelegateCall(call) && body != call.arguments.end() ? body->value.as<Subgraph>()->graph.get()
                                                                : nullptr;
}

std::string nameInside(const Node& call, const std::string& name) {
    return call.name + "." + name;
}

/// What the call names the body's inputs and outputs; empty unless they match one for one.
std::optional<Renaming> matchBorder(const Node& call, const Graph& body) {
    std::vector<const Input*> inputs = body.userInputs();
    std::span operands(call.arguments);
    // Before the artifact is written, the body is the first argument, and its first inputs are its weights.
    if (isBody(operands.front())) {
        operands = operands.subspan(1);
        inputs.erase(inputs.begin(), inputs.end() - std::min(std::ssize(operands), std::ssize(inputs)));
    }
    if (inputs.size() > operands.size() || body.outputs.size() != call.results.size())
        return std::nullopt;
    Renaming names;
    for (size_t i = 0; i < inputs.size(); ++i) {
        const auto* operand = operands[i].value.as<ValueRef>();
        if (operand == nullptr)
            return std::nullopt;
        names[inputs[i]->name] = operand->name;
    }
    for (size_t i = 0; i < call.results.size(); ++i) {
        const auto* output = body.outputs[i].value.as<ValueRef>();
        if (output == nullptr || call.results[i].empty() ||
            !names.emplace(output->name, call.results[i]).second)
            return std::nullopt;
    }
    return names;
}

/// Appends the operators of a delegate's call, and returns them. Any other node is appended as it is.
std::span<Node> appendUnfolded(const Node& call, Graph& drawn) {
    const Graph* body = bodyOf(call);
    const std::optional<Renaming> border = body != nullptr ? matchBorder(call, *body) : std::nullopt;
    if (!border) {
        drawn.nodes.push_back(call);
        return {};
    }
    const auto rename = [&](const std::string& value) {
        const auto found = border->find(value);
        return found != border->end() ? found->second : nameInside(call, value);
    };
    for (const auto& [value, type] : body->types)
        drawn.types.emplace(rename(value), type);
    for (Input input : body->inputs) {
        if (!input.isWeight() && border->contains(input.name))
            continue;
        input.kind = input.isWeight() ? input.kind : InputKind::Constant;
        input.name = rename(input.name);
        drawn.inputs.push_back(std::move(input));
    }
    for (Node node : body->nodes) {
        node.name = nameInside(call, node.name);
        node.replaceOperands([&](const std::string& value) { return ValueRef{rename(value)}; });
        std::ranges::transform(node.results, node.results.begin(), rename);
        drawn.nodes.push_back(std::move(node));
    }
    return std::span(drawn.nodes).last(body->nodes.size());
}

/// Makes a group of the call's unfolded operators, and links the call and its body to them.
void groupAndLink(Node& call, std::span<Node> unfolded) {
    Argument& argument = std::ranges::find_if(call.arguments, isBody)->value;
    const auto body = std::make_shared<Graph>(*bodyOf(call));
    for (size_t i = 0; i < unfolded.size(); ++i) {
        Node& node = unfolded[i];
        Metadata metadata = node.metadata ? *node.metadata : Metadata();
        metadata["nn_module_stack"] = fmt::format("self,,method;{0},{0},{1}", call.name, call.op);
        node.metadata = std::make_shared<const Metadata>(std::move(metadata));
        body->nodes[i].origins = {node.name};
        call.origins.push_back(node.name);
    }
    argument = Subgraph{argument.as<Subgraph>()->name, body};
}

} // namespace

UnfoldedMethod unfoldDelegates(const Graph& method) {
    UnfoldedMethod unfolded{method, method};
    unfolded.drawn.nodes.clear();
    for (Node& node : unfolded.listed.nodes) {
        if (const std::span<Node> operators = appendUnfolded(node, unfolded.drawn); !operators.empty())
            groupAndLink(node, operators);
    }
    return unfolded;
}

Graph unfoldStage(const Graph& stage) {
    Graph drawn = stage;
    drawn.nodes.clear();
    for (const Node& node : stage.nodes)
        appendUnfolded(node, drawn);
    return drawn;
}

Delegation delegationOf(const Graph& graph) {
    Delegation delegation;
    if (std::ranges::none_of(graph.nodes, isDelegateCall))
        return delegation;
    for (const Node& node : graph.nodes) {
        Tint tint{.kind = Tint::Kind::Fallback};
        if (isDelegateCall(node)) {
            tint = {Tint::Kind::Delegated, static_cast<int>(delegation.partitionSizes.size())};
            const Graph* body = bodyOf(node);
            delegation.partitionSizes.push_back(body != nullptr ? body->nodes.size() : 0);
            for (size_t i = 0; i < delegation.partitionSizes.back(); ++i)
                delegation.ofNodes[nameInside(node, body->nodes[i].name)] = tint;
        } else if (isKernel(node)) {
            ++delegation.fallbacks[std::string(shortOperatorName(node.op))];
        } else {
            continue;
        }
        delegation.ofNodes[node.name] = tint;
        for (const std::string& origin : node.origins) {
            if (tint.kind == Tint::Kind::Fallback || !delegation.ofOrigins.contains(origin))
                delegation.ofOrigins[origin] = tint;
        }
    }
    return delegation;
}

} // namespace fxsleuth::viewers

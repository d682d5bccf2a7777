#include "viewers/delegates.h"

#include "core/artifact/artifact.h"

#include <fmt/format.h>

#include <algorithm>

namespace fxsleuth::viewers {
namespace {

using Renaming = std::unordered_map<std::string, std::string>;

/// What the call names the body's inputs and outputs; empty unless they match one for one.
std::optional<Renaming> matchBorder(const Node& call, const Graph& body) {
    const std::vector<const Input*> inputs = body.userInputs();
    if (inputs.size() > call.arguments.size() || body.outputs.size() != call.results.size())
        return std::nullopt;
    Renaming names;
    for (size_t i = 0; i < inputs.size(); ++i) {
        const auto* operand = call.arguments[i].value.as<ValueRef>();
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

/// Appends the body to `drawn`, and returns it with origins.
Graph unfold(Node& call, Graph body, const Renaming& border, Graph& drawn) {
    const auto rename = [&](const std::string& value) {
        const auto found = border.find(value);
        return found != border.end() ? found->second : call.name + "." + value;
    };
    for (const auto& [value, type] : body.types)
        drawn.types.emplace(rename(value), type);
    for (Input input : body.inputs) {
        if (!input.isWeight())
            continue;
        input.name = rename(input.name);
        drawn.inputs.push_back(std::move(input));
    }
    for (Node& inner : body.nodes) {
        Node node = inner;
        node.name = call.name + "." + inner.name;
        node.replaceOperands([&](const std::string& value) { return ValueRef{rename(value)}; });
        std::ranges::transform(inner.results, node.results.begin(), rename);
        Metadata metadata = inner.metadata ? *inner.metadata : Metadata();
        metadata["nn_module_stack"] = fmt::format("self,,method;{0},{0},{1}", call.name, call.op);
        node.metadata = std::make_shared<const Metadata>(std::move(metadata));
        inner.origins = {node.name};
        call.origins.push_back(node.name);
        drawn.nodes.push_back(std::move(node));
    }
    return body;
}

} // namespace

UnfoldedMethod unfoldDelegates(const Graph& method) {
    UnfoldedMethod unfolded{method, method};
    unfolded.drawn.nodes.clear();
    for (Node& node : unfolded.listed.nodes) {
        NamedArgument* last = node.arguments.empty() ? nullptr : &node.arguments.back();
        const auto* body =
            last != nullptr && last->name == kDelegateContents ? last->value.as<Subgraph>() : nullptr;
        if (const auto border = body != nullptr ? matchBorder(node, *body->graph) : std::nullopt) {
            last->value =
                Subgraph{body->name,
                         std::make_shared<const Graph>(unfold(node, *body->graph, *border, unfolded.drawn))};
        } else {
            unfolded.drawn.nodes.push_back(node);
        }
    }
    return unfolded;
}

} // namespace fxsleuth::viewers

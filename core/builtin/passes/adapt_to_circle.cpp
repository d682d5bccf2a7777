#include "core/builtin/circle/kernels.h"
#include "core/builtin/circle/quantised.h"
#include "core/builtin/passes/passes.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

std::optional<Values> adaptNode(const Call& call) {
    circle::Operation operation{&call.builder, std::string(shortOperatorName(call.node.op))};
    for (const NamedArgument& argument : call.node.arguments) {
        if (argument.name.empty())
            operation.operands.push_back(argument.value);
        else
            operation.options.emplace_back(argument.name, argument.value);
    }
    std::vector<ValueType> results;
    results.reserve(call.node.results.size());
    for (const std::string& result : call.node.results)
        results.push_back(call.builder.graph().typeOf(result));
    if (results.size() != 1 || !results.front().isTensor()) {
        circle::requireKernel(call.builder, operation.name, operation.operands, results);
        return std::nullopt;
    }
    operation.dtype = call.dtype();
    operation.shape = call.shape();
    const auto isQuantised = [&](const std::string& name) {
        return call.builder.graph().typeOf(name).quantisation != nullptr;
    };
    if (results.front().quantisation || std::ranges::any_of(call.node.operands(), isQuantised))
        return circle::adaptQuantised(operation, results.front().quantisation.get());
    return circle::adapt(operation);
}

/// onert reuses a tensor's memory after the last operator that reads it, even if it is an output.
bool copyOutputsThatAreRead(Graph& graph) {
    std::unordered_set<std::string> read;
    std::unordered_map<std::string, Node> producers;
    for (const Node& node : graph.nodes) {
        for (const std::string& operand : node.operands())
            read.insert(operand);
        for (const std::string& result : node.results)
            producers[result] = {.name = node.name, .origins = node.origins, .metadata = node.metadata};
    }
    const size_t nodesBefore = graph.nodes.size();
    Builder builder(graph, NamePool(graph));
    for (Output& output : graph.outputs) {
        const std::string name = output.value.toValueName();
        if (!read.contains(name) || !producers.contains(name))
            continue;
        builder.setSource(producers.at(name));
        output.value = circle::copy(builder.value(name));
    }
    return graph.nodes.size() > nodesBefore;
}

} // namespace

bool adaptToCircle(Graph& graph, PassContext& context) {
    if (!context.settings.writesCircle())
        return false;
    const bool hasChanged = rewrite(
        graph,
        [](const Call& call) { return call.node.op.starts_with("tfl.") ? adaptNode(call) : std::nullopt; },
        [&](Node& node, const std::string& reason) { context.refusals.push_back({node, reason}); });
    removeDeadCode(graph, context);
    if (!context.refusals.empty())
        return hasChanged;
    const bool hasCopied = copyOutputsThatAreRead(graph);
    // The steps above may have computed sizes, which takes one operator that onert lacks for integers.
    rewrite(graph, [](const Call& call) {
        return call.node.op == "tfl.MAXIMUM" && call.dtype() == DType::Int32 ? adaptNode(call) : std::nullopt;
    });
    return hasChanged || hasCopied;
}

} // namespace fxsleuth::builtin

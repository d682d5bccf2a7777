#include "core/builtin/passes/control_flow.h"
#include "core/builtin/passes/passes.h"
#include "core/graph/bodies.h"

#include <algorithm>
#include <unordered_set>

namespace fxsleuth::builtin {
namespace {

bool mayHaveEffects(const Node& node);

bool isPureControlFlow(const Node& node) {
    return isControlFlow(node) && std::ranges::none_of(bodiesOf(node), [](const Graph* body) {
               return std::ranges::any_of(body->nodes, mayHaveEffects);
           });
}

/// A custom operator may write to its operands, so it stays until lowering refuses it.
bool mayHaveEffects(const Node& node) {
    const auto isIn = [&](const char* space) { return node.op.starts_with(space); };
    const auto known = {"aten.",      "nhwc.",       "tfl.",  "declined.", "_operator.",
                        "torch.sym_", "torch._sym_", "math.", "prims.",    "quantized_decomposed.",
                        "stablehlo."};
    return node.results.empty() || (std::ranges::none_of(known, isIn) && !isPureControlFlow(node));
}

} // namespace

bool removeDeadCode(Graph& graph, PassContext& /*context*/) {
    std::unordered_set<std::string> live;
    const auto keep = [&](const std::string& name) { live.insert(name); };
    const auto isLive = [&](const std::string& name) { return live.contains(name); };
    for (const Output& output : graph.outputs)
        output.value.forEachValue(keep);

    const size_t sizeBefore = graph.nodes.size() + graph.inputs.size();
    std::vector<Node> kept;
    for (size_t i = graph.nodes.size(); i-- > 0;) {
        Node& node = graph.nodes[i];
        if (std::ranges::none_of(node.results, isLive) && !mayHaveEffects(node))
            continue;
        std::ranges::for_each(node.results, keep);
        for (const NamedArgument& argument : node.arguments)
            argument.value.forEachValue(keep);
        kept.push_back(std::move(node));
    }
    std::ranges::reverse(kept);
    graph.nodes = std::move(kept);

    for (const Input* input : graph.userInputs())
        keep(input->name);
    std::erase_if(graph.inputs, [&](const Input& input) { return !isLive(input.name); });
    std::erase_if(graph.types, [&](const auto& entry) { return !isLive(entry.first); });
    std::erase_if(graph.weights, [&](const auto& entry) { return !isLive(entry.first); });
    return graph.nodes.size() + graph.inputs.size() != sizeBefore;
}

} // namespace fxsleuth::builtin

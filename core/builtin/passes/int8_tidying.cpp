#include "core/builtin/passes/int8_tidying.h"

#include "core/builtin/origins.h"
#include "core/builtin/passes/passes.h"
#include "core/builtin/renaming.h"
#include "core/builtin/tfl/grid.h"
#include "core/graph/graph_index.h"
#include "core/graph/uses.h"

namespace fxsleuth::builtin::int8 {
namespace {

bool takesActivation(const Node& node) {
    return (tfl::channelAxisOfFilter(node) || node.op == "tfl.ADD" || node.op == "tfl.SUB" ||
            node.op == "tfl.MUL") &&
           node.findArgument("fused_activation_function") == nullptr;
}

} // namespace

void fuseClamps(Graph& graph) {
    Replacements replacements;
    const GraphIndex index(graph);
    for (const Node& clamp : graph.nodes) {
        if (clamp.op != "tfl.RELU" && clamp.op != "tfl.RELU6" && clamp.op != "tfl.RELU_N1_TO_1")
            continue;
        const std::string& operand = clamp.arguments[0].value.toValueName();
        const std::optional<size_t> producer = index.producerOf(operand);
        if (!graph.typeOf(operand).quantisation || !producer || index.usersOf(operand).size() > 1 ||
            !takesActivation(graph.nodes[*producer]))
            continue;
        Node& kernel = graph.nodes[*producer];
        kernel.arguments.push_back({"fused_activation_function", std::string(shortOperatorName(clamp.op)),
                                    NamedArgument::Passing::Keyword});
        mergeOrigins(kernel, clamp);
        replacements[clamp.results[0]] = operand;
    }
    replaceUses(graph, renaming(replacements));
}

void quantiseInterface(Graph& graph) {
    Replacements replacements;
    const GraphIndex index(graph);
    std::unordered_set<std::string> returned;
    for (const Node& node : graph.nodes) {
        if (node.op != "tfl.CAST")
            continue;
        const std::string& from = node.arguments[0].value.toValueName();
        const std::string& to = node.results[0];
        ValueType& source = graph.types.at(from);
        const Input* input = index.findInput(from);
        if (input != nullptr && input->kind == InputKind::User && graph.typeOf(to).quantisation &&
            index.usersOf(from).size() == 1) {
            source.quantisation = graph.typeOf(to).quantisation;
            replacements[to] = from;
        } else if (source.quantisation && index.usersOf(to).empty() && !replacements.contains(from) &&
                   returned.insert(from).second) {
            replacements[to] = from;
        }
    }
    replaceUses(graph, renaming(replacements));
}

} // namespace fxsleuth::builtin::int8

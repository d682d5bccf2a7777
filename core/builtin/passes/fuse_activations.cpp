#include "core/builtin/passes/passes.h"
#include "core/graph/graph_index.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

bool takesActivation(const Node& node) {
    const auto fusing = {"tfl.CONV_2D", "tfl.DEPTHWISE_CONV_2D", "tfl.FULLY_CONNECTED", "tfl.ADD", "tfl.SUB",
                         "tfl.MUL"};
    return std::ranges::any_of(fusing, [&](const char* op) { return node.op == op; });
}

} // namespace

void mergeOrigins(Node& into, const Node& from) {
    for (const std::string& origin : from.origins) {
        if (std::ranges::find(into.origins, origin) == into.origins.end())
            into.origins.push_back(origin);
    }
}

bool fuseActivations(Graph& graph, PassContext& /*context*/) {
    std::vector<std::pair<size_t, size_t>> pairs;
    const GraphIndex index(graph);
    for (size_t i = 0; i < graph.nodes.size(); ++i) {
        const Node& activation = graph.nodes[i];
        if (activation.op != "tfl.RELU" && activation.op != "tfl.RELU6" &&
            activation.op != "tfl.RELU_N1_TO_1")
            continue;
        const std::string& operand = activation.arguments.front().value.toValueName();
        const std::optional<size_t> producer = index.producerOf(operand);
        if (producer && takesActivation(graph.nodes[*producer]) && index.usersOf(operand).size() == 1 &&
            !index.isOutput(operand))
            pairs.emplace_back(*producer, i);
    }
    for (const auto& [producer, user] : pairs) {
        Node& node = graph.nodes[producer];
        Node& activation = graph.nodes[user];
        node.arguments.push_back({"fused_activation_function", std::string(shortOperatorName(activation.op)),
                                  NamedArgument::Passing::Keyword});
        mergeOrigins(node, activation);
        graph.types.erase(node.results.front());
        node.name = activation.name;
        node.results = std::exchange(activation.results, {});
    }
    std::erase_if(graph.nodes, [](const Node& node) { return node.results.empty(); });
    return !pairs.empty();
}

} // namespace fxsleuth::builtin

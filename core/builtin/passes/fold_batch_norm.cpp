#include "core/builtin/aten.h"
#include "core/builtin/passes/passes.h"
#include "core/graph/graph_index.h"

namespace fxsleuth::builtin {
namespace {

/// The node's second operand, if it is a constant with one value for each channel.
std::optional<Value> perChannelOperand(Builder& builder, const Node& node, const Shape& shape) {
    const Value operand = builder.value(node.argument("other").toValueName());
    const Shape padded = padToRank(operand.shape, shape.size());
    if (operand.constant() == nullptr || padded != withSize(Shape(shape.size(), 1), 1, shape.at(1)))
        return std::nullopt;
    return aten::reshape(operand, {shape[1]});
}

/// Moves a scaling or a shift of each channel into the convolution's weights, if they are constant.
bool absorb(Builder& builder, Node& convolution, const Node& user) {
    const bool isScaling = user.op == "aten.mul.Tensor";
    if ((!isScaling && user.op != "aten.add.Tensor") || convolution.argument("transposed").toBool())
        return false;
    Argument& weightArgument = convolution.arguments.at(1).value;
    Argument& biasArgument = convolution.arguments.at(2).value;
    const Value weight = builder.value(weightArgument.toValueName());
    std::optional<Value> bias;
    if (!biasArgument.isNone())
        bias = builder.value(biasArgument.toValueName());
    if (weight.constant() == nullptr || (bias && bias->constant() == nullptr))
        return false;
    const std::optional<Value> factor =
        perChannelOperand(builder, user, builder.value(convolution.results[0]).shape);
    if (!factor)
        return false;

    if (isScaling) {
        weightArgument = weight * aten::reshape(*factor, {weight.size(0), 1, 1, 1});
        if (bias)
            biasArgument = *bias * *factor;
    } else {
        biasArgument = bias ? *bias + *factor : *factor;
    }
    return true;
}

} // namespace

bool foldBatchNorm(Graph& graph, PassContext& context) {
    const Graph before = graph;
    const GraphIndex index(before);
    Builder builder(graph, NamePool(graph));
    graph.nodes.clear();
    std::vector<bool> isAbsorbed(before.nodes.size(), false);
    for (size_t i = 0; i < before.nodes.size(); ++i) {
        if (isAbsorbed[i])
            continue;
        Node node = before.nodes[i];
        builder.setSource(before.nodes[i]);
        while (node.op == "aten.convolution.default" && !index.isOutput(node.results[0]) &&
               index.usersOf(node.results[0]).size() == 1) {
            const size_t user = index.usersOf(node.results[0]).front();
            if (!absorb(builder, node, before.nodes[user]))
                break;
            isAbsorbed[user] = true;
            node.name = before.nodes[user].name;
            node.results = before.nodes[user].results;
            mergeOrigins(node, before.nodes[user]);
        }
        builder.append(std::move(node));
    }
    removeDeadCode(graph, context);
    return graph.nodes.size() != before.nodes.size();
}

} // namespace fxsleuth::builtin

#include "core/builtin/aten.h"
#include "core/builtin/passes/peephole.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::builtin {
namespace {

// Both kinds of layer have their arguments in this order.
constexpr size_t kWeight = 1;
constexpr size_t kBias = 2;

/// The axis along which a constant varies; none for a single number.
using ChannelAxis = std::optional<int64_t>;

/// A convolution or a linear layer with constant weights, whose result only an operation on channels uses.
struct Layer {
    Node node;
    /// What lies between the two, from last to first.
    std::vector<Node> movements;
    Value weight;
    std::optional<Value> bias;
    /// The operation's constant, with one element for each channel.
    Value amounts;
    bool isUniform = false;
};

/// Finds the axis again in the operand of a node that only moves elements. False if it is lost there.
bool traceBack(const Site& site, const Node& node, ChannelAxis& axis) {
    if (node.op == "aten.slice.Tensor")
        return axis != node.argument("dim").toInt();
    if (node.op == "aten.permute.default") {
        if (axis)
            axis = node.argument("dims").toInts().at(*axis);
        return true;
    }
    if (node.op != "aten.reshape.default")
        return false;
    if (!axis)
        return true;
    const Value source = site.operandOf(node);
    const Sizes shape = site.builder.value(node.results.front()).shape;
    const Sizes strides = rowMajorStrides(source.shape);
    for (int64_t i = 0; i < source.rank(); ++i) {
        if (source.shape[i] == shape[*axis] && strides[i] == rowMajorStrides(shape)[*axis]) {
            axis = i;
            return true;
        }
    }
    return false;
}

bool isFinite(const Value& constant) {
    return std::ranges::all_of(constant.constant()->toDoubles(), [](double x) { return std::isfinite(x); });
}

std::optional<Layer> findLayer(const Site& site, const Value& x, const Value& constant) {
    if (constant.constant() == nullptr || x.dtype != DType::Float32 || x.shape != site.shape())
        return std::nullopt;
    ChannelAxis axis;
    for (int64_t i = 0; i < constant.rank(); ++i) {
        if (constant.shape[i] != 1 && std::exchange(axis, i + x.rank() - constant.rank()))
            return std::nullopt;
    }
    Layer layer{.isUniform = !axis};
    std::optional<Node> node = site.soleProducer(x);
    for (; node && traceBack(site, *node, axis); node = site.soleProducer(site.operandOf(*node)))
        layer.movements.push_back(*node);
    if (!node || (node->op != "aten.convolution.default" && node->op != "aten.linear.default"))
        return std::nullopt;

    const Value result = site.builder.value(node->results.front());
    const int64_t channelAxis = node->op == "aten.linear.default" ? result.rank() - 1 : 1;
    layer.weight = site.operandOf(*node, kWeight);
    if (!node->arguments.at(kBias).value.isNone())
        layer.bias = site.operandOf(*node, kBias);
    if (axis.value_or(channelAxis) != channelAxis || layer.weight.constant() == nullptr ||
        (layer.bias && layer.bias->constant() == nullptr) || !isFinite(constant))
        return std::nullopt;
    layer.amounts = aten::expand(aten::reshape(constant, {constant.count()}), {result.size(channelAxis)});
    layer.node = std::move(*node);
    return layer;
}

/// Addition and multiplication may have the constant first.
std::optional<Layer> findLayer(const Site& site, bool isCommutative) {
    const Value first = site.input();
    const Value second = site.tensor(1);
    return isCommutative && first.constant() != nullptr ? findLayer(site, second, first)
                                                        : findLayer(site, first, second);
}

Value scaleWeight(const Layer& layer, std::string_view op) {
    const Value& weight = layer.weight;
    const Argument* transposed = layer.node.findArgument("transposed");
    const int64_t axis = transposed != nullptr && transposed->toBool() ? 1 : 0;
    const Sizes shape = vectorShape(weight.rank(), axis, weight.size(axis));
    return aten::binary(op, weight, aten::reshape(layer.amounts, shape));
}

std::optional<Value> foldScaling(const Site& site) {
    const bool isDivision = site.node.op == "aten.div.Tensor";
    std::optional<Layer> layer = findLayer(site, !isDivision);
    // One number, as in attention, costs little to apply: not worth a copy of a large matrix.
    if (!layer ||
        (layer->isUniform && layer->amounts.count() != 1 && layer->node.op == "aten.linear.default"))
        return std::nullopt;
    if (isDivision && !isFinite(site.builder.scalar(1, site.dtype()) / layer->amounts))
        return std::nullopt;
    const std::string_view op = isDivision ? "div.Tensor" : "mul.Tensor";
    layer->node.arguments[kWeight].value = scaleWeight(*layer, op);
    if (layer->bias)
        layer->node.arguments[kBias].value = aten::binary(op, *layer->bias, layer->amounts);
    return site.repeat(layer->movements, site.add(layer->node));
}

std::optional<Value> foldShift(const Site& site) {
    const bool isAddition = site.node.op == "aten.add.Tensor";
    std::optional<Layer> layer = findLayer(site, isAddition);
    if (!layer)
        return std::nullopt;
    const Value shift = isAddition ? layer->amounts : aten::unary("neg", layer->amounts);
    layer->node.arguments[kBias].value = layer->bias ? *layer->bias + shift : shift;
    return site.repeat(layer->movements, site.add(layer->node));
}

} // namespace

bool foldBatchNorm(Graph& graph, PassContext& context) {
    static constexpr auto kPatterns = std::to_array<Pattern>({{"aten.mul.Tensor", foldScaling},
                                                              {"aten.div.Tensor", foldScaling},
                                                              {"aten.add.Tensor", foldShift},
                                                              {"aten.sub.Tensor", foldShift}});
    return applyPatterns(graph, context, kPatterns);
}

} // namespace fxsleuth::builtin

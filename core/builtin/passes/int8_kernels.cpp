#include "core/builtin/passes/int8_kernels.h"

#include "core/support/text.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::builtin::int8 {
namespace {

using namespace tfl;
using Arguments = std::vector<NamedArgument>;

/// The kernels hold the ratio of two scales in fixed point. XNNPACK fails to load a file with a larger one.
constexpr double kLargestRatio = 128;
/// A larger one shifts an int32 sum to the left, where it may overflow.
constexpr double kLargestRatioOfSums = 1;
constexpr double kSmallestRatio = 0x1p-31;
/// In steps of the result. Rounding a bias to int32 then moves at most this share of the elements.
constexpr double kLargestBiasError = 1.0 / 16;

bool isOneOf(const Node& node, std::string_view names) {
    return node.op.starts_with("tfl.") &&
           std::ranges::count(split(names, ' '), shortOperatorName(node.op)) > 0;
}

double scaleOf(const Value& integers) {
    return gridOf(integers)->scales.front();
}

void requireRatio(double ratio, double limit = kLargestRatio) {
    require(ratio >= kSmallestRatio && ratio < limit, "its scales are too far apart");
}

/// Some ARM kernels add two products in 16 bits, which overflows if both weights are -128.
void requireSafeProducts(const Value& filter, int64_t axis) {
    const Tensor dense = denseTensor(*filter.constant());
    const Bytes bytes = dense.storage().bytes();
    const int64_t stride = dense.strides()[axis];
    std::vector<bool> hasLowest(dense.shape()[axis]);
    constexpr std::byte kLowest{0x80};
    for (auto at = std::ranges::find(bytes, kLowest); at != bytes.end();
         at = std::find(at + 1, bytes.end(), kLowest)) {
        const int64_t channel = (at - bytes.begin()) / stride % std::ssize(hasLowest);
        require(!hasLowest[channel], "a channel of its filter holds -128 twice");
        hasLowest[channel] = true;
    }
}

/// On the grid of the layer's sums.
Value quantiseBias(const Call& call, const Argument& given, const Value& x, const Value& filter,
                   int64_t channels, double resultScale) {
    Builder& builder = call.builder;
    std::vector<double> bias(channels);
    if (!given.isNone()) {
        const Tensor* data = builder.value(given.toValueName()).constant();
        require(data != nullptr && data->count() == channels, "its bias is not constant");
        bias = data->toDoubles();
    }
    const std::vector<float>& filterScales = gridOf(filter)->scales;
    QuantisationGrid grid{.zeroPoints = Shape(filterScales.size())};
    for (const float scale : filterScales) {
        grid.scales.push_back(static_cast<float>(scaleOf(x) * scale));
        requireRatio(grid.scales.back() / resultScale, kLargestRatioOfSums);
    }
    const int64_t products = filter.count().fixed() / channels;
    const double largestSum = static_cast<double>(products) * UINT8_MAX * -INT8_MIN;
    std::vector<int32_t> integers;
    for (size_t i = 0; i < bias.size(); ++i) {
        const double scale = grid.scales[i % grid.scales.size()];
        const double steps = std::nearbyint(bias[i] / scale);
        require(std::abs(steps) + largestSum <= INT32_MAX, "its sums may overflow");
        require(std::abs(steps * scale - bias[i]) <= kLargestBiasError * resultScale,
                "its bias is off the grid");
        integers.push_back(static_cast<int32_t>(steps));
    }
    return quantisedConstant(builder, Tensor::of({channels}, std::move(integers)), grid,
                             given.isNone() ? "" : builder.weightBehind(given.toValueName()));
}

Arguments layer(const Call& call, int64_t channelAxis, const QuantisationGrid& result) {
    const bool isTransposed = call.node.op == "tfl.TRANSPOSE_CONV";
    const size_t input = isTransposed ? 2 : 0;
    const size_t bias = isTransposed ? 3 : 2;
    const Value x = activationBehind(call.tensor(input));
    const std::optional<Value> filter = int8Behind(call.tensor(1));
    require(filter && isSymmetricFilter(*filter, channelAxis), "its filter does not suit the kernel");
    requireSafeProducts(*filter, channelAxis);

    Arguments arguments = call.node.arguments;
    if (arguments.size() == bias || !arguments[bias].name.empty())
        arguments.insert(arguments.begin() + static_cast<ptrdiff_t>(bias),
                         {"", {}, NamedArgument::Passing::Positional});
    arguments[input].value = x;
    arguments[1].value = *filter;
    arguments[bias].value =
        quantiseBias(call, arguments[bias].value, x, *filter, filter->size(channelAxis), result.scales[0]);
    return arguments;
}

/// A single number lies on a grid of its own.
Value arithmeticOperand(const Value& x) {
    const Tensor* data = x.constant();
    if (data == nullptr || data->count() != 1)
        return activationBehind(x);
    const double number = data->toDoubles().front();
    const auto scale = static_cast<float>(std::abs(number) / INT8_MAX);
    require(std::isnormal(scale), "its operand has no grid");
    return quantisedConstant(
        *x.builder,
        Tensor::of<int8_t>(data->shape(), {static_cast<int8_t>(number < 0 ? -INT8_MAX : INT8_MAX)}),
        uniformGrid(scale, 0));
}

/// The largest magnitude on its grid.
double reachOf(const Value& integers) {
    const int64_t zeroPoint = gridOf(integers)->zeroPoints[0];
    return scaleOf(integers) * static_cast<double>(std::max(INT8_MAX - zeroPoint, zeroPoint - INT8_MIN));
}

Arguments binary(const Call& call, const QuantisationGrid& result) {
    const Value x = arithmeticOperand(call.tensor(size_t{0}));
    const Value y = arithmeticOperand(call.tensor(1));
    const bool isSum = isOneOf(call.node, "ADD SUB");
    const double ratio =
        (isSum ? std::max(scaleOf(x), scaleOf(y)) : scaleOf(x) * scaleOf(y)) / result.scales[0];
    if (call.node.op == "tfl.BATCH_MATMUL") {
        requireRatio(ratio, kLargestRatioOfSums);
    } else {
        requireRatio(ratio);
        // LiteRT's own kernels narrow a result to 16 bits before they saturate it.
        const double reach = isSum ? reachOf(x) + reachOf(y) : reachOf(x) * reachOf(y);
        require(reach / result.scales[0] < INT16_MAX + INT8_MIN, "its result may wrap around");
    }
    Arguments arguments = call.node.arguments;
    arguments[0].value = x;
    arguments[1].value = y;
    return arguments;
}

/// The only grid that the kernel's result may have, if there is such a rule.
std::optional<QuantisationGrid> demandedGrid(const Node& node, const Value& x) {
    if (isOneOf(node, "AVERAGE_POOL_2D RESIZE_BILINEAR"))
        return *gridOf(x);
    if (isOneOf(node, "LOGISTIC SOFTMAX"))
        return uniformGrid(1.0F / 256, INT8_MIN);
    if (isOneOf(node, "TANH"))
        return uniformGrid(1.0F / 128, 0);
    require(isOneOf(node, "MEAN HARD_SWISH LEAKY_RELU GELU ELU"), "it has no int8 kernel");
    return std::nullopt;
}

/// LiteRT's own int8 kernel holds the distance between two samples in ten bits.
void requireExactSamples(const Call& call) {
    const int64_t corners = call.has("align_corners") && call["align_corners"].toBool() ? 1 : 0;
    for (const int64_t axis : {1, 2}) {
        const int64_t samples = call.shape()[axis].fixed() - corners;
        require(samples > 0 && (call.input().size(axis).fixed() - corners) * 512 % samples == 0,
                "its kernel would sample in the wrong places");
    }
}

Arguments unary(const Call& call, const QuantisationGrid& result) {
    const Value x = activationBehind(call.input());
    const std::optional<QuantisationGrid> demanded = demandedGrid(call.node, x);
    require(!demanded || isSameGrid(*demanded, result), "its kernel demands another grid");
    requireRatio(scaleOf(x) / result.scales[0]);
    if (call.node.op == "tfl.RESIZE_BILINEAR")
        requireExactSamples(call);
    Arguments arguments = call.node.arguments;
    arguments[0].value = x;
    return arguments;
}

} // namespace

std::optional<Selection> asSelection(const Node& node) {
    const Argument* activation = node.findArgument("fused_activation_function");
    const bool isFused = activation != nullptr && activation->toString() != "NONE";
    if (isOneOf(
            node,
            "BROADCAST_TO DEPTH_TO_SPACE GATHER GATHER_ND MAX_POOL_2D MIRROR_PAD PAD REDUCE_MAX REDUCE_MIN "
            "RESHAPE RESIZE_NEAREST_NEIGHBOR REVERSE_V2 SLICE SPACE_TO_DEPTH SPLIT_V STRIDED_SLICE TILE "
            "TRANSPOSE UNPACK"))
        return Selection{{0}, isFused};
    if (isOneOf(node, "RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1"))
        return Selection{{0}, true};
    if (isOneOf(node, "SPLIT"))
        return Selection{{1}};
    if (isOneOf(node, "PADV2"))
        return Selection{{0, 2}};
    if (!isOneOf(node, "CONCATENATION MAXIMUM MINIMUM PACK") || isFused)
        return std::nullopt;
    Selection all;
    while (all.operands.size() < node.arguments.size() && node.arguments[all.operands.size()].name.empty())
        all.operands.push_back(all.operands.size());
    return all;
}

std::vector<NamedArgument> computeOn(const Call& call, const QuantisationGrid& result) {
    if (const std::optional<int64_t> axis = channelAxisOfFilter(call.node))
        return layer(call, *axis, result);
    return isOneOf(call.node, "ADD SUB MUL BATCH_MATMUL") ? binary(call, result) : unary(call, result);
}

Value requantise(const Value& integers, const QuantisationGrid& grid) {
    if (isSameGrid(*gridOf(integers), grid))
        return integers;
    requireRatio(scaleOf(integers) / grid.scales[0]);
    return onGrid("QUANTIZE", integers, DType::Int8, grid);
}

Value activationBehind(const Value& x) {
    const std::optional<Value> integers = int8Behind(x);
    require(integers && gridOf(*integers)->scales.size() == 1, "an operand is not quantised per tensor");
    return *integers;
}

} // namespace fxsleuth::builtin::int8

#include "core/builtin/operators/network/tables.h"
#include "core/builtin/operators/network/windows.h"
#include "core/builtin/tfl/tfl.h"

#include <algorithm>
#include <cmath>

// Images are NHWC here, and filters OHWI.
namespace fxsleuth::builtin {
namespace {

/// An input with the options that make a sliding window give the call's result.
struct Placement {
    Value input;
    tfl::Options options;
};

tfl::Options strideOptions(const Windows& windows, bool isSame) {
    return {{"padding", std::string(isSame ? "SAME" : "VALID")},
            {"stride_h", windows[0].stride},
            {"stride_w", windows[1].stride}};
}

bool padsLikeSame(const Windows& windows, const Sizes& from, const Sizes& to) {
    return windows[0].padsLikeSame(from[1], to[1]) && windows[1].padsLikeSame(from[2], to[2]);
}

/// LiteRT pads either not at all or by a rule of its own; any other padding is an operator before it.
Placement placeWindows(const Value& x, const Windows& windows, const Sizes& shape, double filler) {
    if (padsLikeSame(windows, x.shape, shape))
        return {x, strideOptions(windows, true)};
    return {tfl::pad(x, {0, windows[0].padding, windows[1].padding, 0},
                     {0, windows[0].paddingAfter(x.size(1), shape[1]),
                      windows[1].paddingAfter(x.size(2), shape[2]), 0},
                     filler),
            strideOptions(windows, false)};
}

Value operandOf(const Value& x, const Node& producer, size_t position) {
    return x.builder->value(producer.arguments.at(position).value.toValueName());
}

/// Reads past a PAD that made x, in either layout, if that and the windows' own padding together are SAME.
std::optional<Placement> absorbPadding(Value x, Windows windows, const Sizes& shape) {
    const Node* producer = x.builder->producerOf(x.name);
    Shape order = firstIntegers(4);
    if (producer != nullptr && producer->op == "tfl.TRANSPOSE") {
        order = operandOf(x, *producer, 1).constant()->toInts();
        x = operandOf(x, *producer, 0);
        producer = x.builder->producerOf(x.name);
    }
    if (producer == nullptr || producer->op != "tfl.PAD")
        return std::nullopt;
    const Value source = operandOf(x, *producer, 0);
    const Tensor* amounts = operandOf(x, *producer, 1).constant();
    if (amounts == nullptr || source.size(order[0]) != x.size(order[0]) ||
        source.size(order[3]) != x.size(order[3]))
        return std::nullopt;
    for (size_t i = 0; i < 2; ++i)
        windows[i].padding += amounts->toInts().at(2 * order[i + 1]);
    if (!padsLikeSame(windows, permuted(source.shape, order), shape))
        return std::nullopt;
    return Placement{tfl::transpose(source, order), strideOptions(windows, true)};
}

/// LiteRT's kernel undoes the shape of a convolution, so it crops only by the rule of SAME.
Value transposedConvolution(const Call& call, const Windows& windows) {
    const Value x = call.input();
    const Sizes shape = call.shape();
    Sizes whole = shape;
    bool isSame = padsLikeSame(windows, shape, x.shape);
    for (size_t i = 0; i < 2; ++i) {
        const Size reached = (x.shape[i + 1] - 1) * windows[i].stride + windows[i].kernel;
        whole[i + 1] = larger(reached, shape[i + 1] + windows[i].padding);
        isSame = isSame && windows[i].kernel >= windows[i].stride;
    }
    ArgumentList operands{tfl::transpose(call.tensor("weight"), {3, 1, 2, 0}), x};
    if (call.has("bias"))
        operands.push_back(call["bias"]);
    const Sizes& computed = isSame ? shape : whole;
    const Value result = tfl::op("TRANSPOSE_CONV", tfl::integers(call.builder, computed), operands, x.dtype,
                                 computed, strideOptions(windows, isSame));
    return tfl::slice(result, {0, windows[0].padding, windows[1].padding, 0}, shape);
}

Values convolution(const Call& call) {
    require(call.dtype() == DType::Float32, "LiteRT's convolutions do not take {}", nameOf(call.dtype()));
    const Value filter = call.tensor("weight");
    const Windows windows = windowsOf(call, subShape(filter.shape, 1, 3));
    if (call["transposed"].toBool())
        return transposedConvolution(call, windows);
    const int64_t channels = filter.size(0);
    const Value bias = call.has("bias")
                           ? call.tensor("bias")
                           : call.builder.constant(Tensor::of({channels}, std::vector<float>(channels)));
    const std::optional<Placement> absorbed = absorbPadding(call.input(), windows, call.shape());
    auto [x, options] = absorbed ? *absorbed : placeWindows(call.input(), windows, call.shape(), 0);
    if (windows[0].dilation != 1 || windows[1].dilation != 1)
        options.insert(options.end(), {{"dilation_h_factor", windows[0].dilation},
                                       {"dilation_w_factor", windows[1].dilation}});

    const int64_t groups = call.integer("groups");
    if (groups == 1 || groups != x.size(3).fixed())
        return tfl::op("CONV_2D", x, {filter, bias}, x.dtype, call.shape(), options);
    options.emplace_back("depth_multiplier", channels / groups);
    return tfl::op("DEPTHWISE_CONV_2D", x, {tfl::transpose(filter, {3, 1, 2, 0}), bias}, x.dtype,
                   call.shape(), options);
}

bool isNeverNegative(Value x) {
    constexpr auto kRectifiers = std::to_array<std::string_view>({"tfl.RELU", "tfl.RELU6", "tfl.LOGISTIC"});
    constexpr auto kSignKeepers = std::to_array<std::string_view>(
        {"tfl.TRANSPOSE", "tfl.RESHAPE", "tfl.PAD", "tfl.MAX_POOL_2D", "tfl.QUANTIZE", "tfl.DEQUANTIZE"});
    const Node* producer = x.builder->producerOf(x.name);
    while (producer != nullptr && std::ranges::count(kSignKeepers, producer->op) > 0) {
        x = operandOf(x, *producer, 0);
        producer = x.builder->producerOf(x.name);
    }
    return producer != nullptr && std::ranges::count(kRectifiers, producer->op) > 0;
}

Value pool(std::string_view name, const Call& call, double filler) {
    const Windows windows = windowsOf(call, call["kernel_size"].toInts());
    auto [x, options] = placeWindows(call.input(), windows, call.shape(), filler);
    options.insert(options.end(),
                   {{"filter_height", windows[0].kernel}, {"filter_width", windows[1].kernel}});
    return tfl::op(name, x, {}, x.dtype, call.shape(), options);
}

/// XNNPACK pads only with zeros, which is enough where no element is smaller.
Values maxPool(const Call& call) {
    return pool("MAX_POOL_2D", call, isNeverNegative(call.input()) ? 0 : -INFINITY);
}

Value resize(std::string_view name, const Call& call, bool alignsCorners, bool isCentred) {
    return tfl::op(name, call.input(), {tfl::integers(call.builder, subShape(call.shape(), 1, 3))},
                   call.dtype(), call.shape(),
                   {{"align_corners", alignsCorners}, {"half_pixel_centers", isCentred}});
}

Values resizeBilinear(const Call& call) {
    const bool alignsCorners = call["align_corners"].toBool();
    return resize("RESIZE_BILINEAR", call, alignsCorners, !alignsCorners);
}

} // namespace

std::vector<Lowering> imageLowerings() {
    using C = const Call&;
    using enum LayoutRole;
    return {
        {"_upsample_nearest_exact2d",
         [](C c) -> Values { return resize("RESIZE_NEAREST_NEIGHBOR", c, false, true); }, ChannelsLast},
        {"avg_pool2d", [](C c) -> Values { return pool("AVERAGE_POOL_2D", c, 0); }, ChannelsLast},
        {"convolution", convolution, ChannelsLast},
        {"max_pool2d", maxPool, ChannelsLast},
        {"upsample_bilinear2d", resizeBilinear, ChannelsLast},
        {"upsample_nearest2d",
         [](C c) -> Values { return resize("RESIZE_NEAREST_NEIGHBOR", c, false, false); }, ChannelsLast},
    };
}

} // namespace fxsleuth::builtin

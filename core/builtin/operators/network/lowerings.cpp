#include "core/builtin/operators/network/tables.h"
#include "core/builtin/tfl/tfl.h"

#include <algorithm>
#include <cmath>

// Images are NHWC here, and filters OHWI.
namespace fxsleuth::builtin {
namespace {

/// An input with the options that make a sliding window give the call's result.
struct Window {
    Value input;
    tfl::Options options;
};

/// LiteRT pads either not at all or by a rule of its own; any other padding is an operator before it.
Window placeWindow(const Call& call, const Shape& extent, double padValue) {
    const Value x = call.input();
    const Shape stride = call["stride"].toInts();
    const Shape padding = call["padding"].toInts();
    const Sizes shape = call.shape();
    Shape before(4, 0);
    Shape after(4, 0);
    bool followsRule = true;
    for (size_t i = 0; i < 2; ++i) {
        const int64_t size = x.shape[i + 1];
        const int64_t total = std::max<int64_t>((shape[i + 1] - 1) * stride[i] + extent[i] - size, 0);
        before[i + 1] = padding[i];
        after[i + 1] = std::max<int64_t>(total - padding[i], 0);
        followsRule &= shape[i + 1] == (size + stride[i] - 1) / stride[i] && padding[i] == total / 2;
    }
    return {followsRule ? x : tfl::pad(x, before, after, padValue),
            {{"padding", std::string(followsRule ? "SAME" : "VALID")},
             {"stride_h", stride[0]},
             {"stride_w", stride[1]}}};
}

/// Decomposition has taken away its padding, dilation, groups and bias.
Value transposedConvolution(const Call& call) {
    const Shape stride = call["stride"].toInts();
    const Value filter = tfl::transpose(call.tensor("weight"), {3, 1, 2, 0});
    return tfl::op("TRANSPOSE_CONV", tfl::integers(call.builder, call.shape()), {filter, call.input()},
                   call.dtype(), call.shape(),
                   {{"padding", std::string("VALID")}, {"stride_h", stride[0]}, {"stride_w", stride[1]}});
}

Values convolution(const Call& call) {
    require(call.dtype() == DType::Float32, "LiteRT's convolutions do not take {}", nameOf(call.dtype()));
    if (call["transposed"].toBool())
        return transposedConvolution(call);
    const Value filter = call.tensor("weight");
    const int64_t channels = filter.size(0);
    const Value bias = call.has("bias")
                           ? call.tensor("bias")
                           : call.builder.constant(Tensor::of({channels}, std::vector<float>(channels)));
    const Shape dilation = call["dilation"].toInts();
    auto [x, options] = placeWindow(
        call, {(filter.size(1) - 1) * dilation[0] + 1, (filter.size(2) - 1) * dilation[1] + 1}, 0);
    if (dilation != Shape{1, 1})
        options.insert(options.end(),
                       {{"dilation_h_factor", dilation[0]}, {"dilation_w_factor", dilation[1]}});

    const int64_t groups = call.integer("groups");
    if (groups == 1 || groups != x.size(3))
        return tfl::op("CONV_2D", x, {filter, bias}, x.dtype, call.shape(), options);
    options.emplace_back("depth_multiplier", channels / groups);
    return tfl::op("DEPTHWISE_CONV_2D", x, {tfl::transpose(filter, {3, 1, 2, 0}), bias}, x.dtype,
                   call.shape(), options);
}

Value pool(std::string_view name, const Call& call, double padValue) {
    const Shape kernel = call["kernel_size"].toInts();
    auto [x, options] = placeWindow(call, kernel, padValue);
    options.insert(options.end(), {{"filter_height", kernel[0]}, {"filter_width", kernel[1]}});
    return tfl::op(name, x, {}, x.dtype, call.shape(), options);
}

Values resizeBilinear(const Call& call) {
    const bool alignsCorners = call["align_corners"].toBool();
    return tfl::op("RESIZE_BILINEAR", call.input(),
                   {tfl::integers(call.builder, subShape(call.shape(), 1, 3))}, call.dtype(), call.shape(),
                   {{"align_corners", alignsCorners}, {"half_pixel_centers", !alignsCorners}});
}

Values linear(const Call& call) {
    const Value x = tfl::reshape(call.input(), padToRank(call.input().shape, 2));
    return tfl::reshape(tfl::op("FULLY_CONNECTED", x, {call["weight"], call["bias"]}, x.dtype,
                                padToRank(call.shape(), 2), {{"keep_num_dims", true}}),
                        call.shape());
}

Values matmul(const Call& call) {
    const Sizes shape = call.shape();
    const auto operand = [&](size_t position) {
        const Value x = call.tensor(position);
        return tfl::reshape(x, padToRank(x.shape, shape.size()));
    };
    return tfl::op("BATCH_MATMUL", operand(0), {operand(1)}, call.dtype(), shape);
}

} // namespace

std::vector<Lowering> networkLowerings() {
    using C = const Call&;
    using enum LayoutRole;
    return {
        {"_softmax", [](C c) -> Values { return tfl::unary("SOFTMAX", c.input(), {{"beta", 1.0}}); }},
        {"avg_pool2d", [](C c) -> Values { return pool("AVERAGE_POOL_2D", c, 0); }, ChannelsLast},
        {"convolution", convolution, ChannelsLast},
        {"linear", linear},
        {"matmul", matmul},
        {"max_pool2d", [](C c) -> Values { return pool("MAX_POOL_2D", c, -INFINITY); }, ChannelsLast},
        {"upsample_bilinear2d", resizeBilinear, ChannelsLast},
    };
}

} // namespace fxsleuth::builtin

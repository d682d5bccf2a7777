#include "core/builtin/aten.h"
#include "core/builtin/operators/network/tables.h"

#include <algorithm>
#include <cmath>

// The primitives take NCHW images, and have one stride, padding and dilation for each of H and W.
namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// Adds the batch axis if it is missing, and an axis of height 1 if there is only one spatial axis.
Shape imageShape(const Shape& shape, int64_t spatialAxes) {
    require(spatialAxes == 1 || spatialAxes == 2, "only one or two spatial axes are supported");
    Shape image = padToRank(shape, spatialAxes + 2);
    if (spatialAxes == 1)
        image.insert(image.begin() + 2, 1);
    return image;
}

Value asImage(const Value& x, int64_t spatialAxes) {
    return reshape(x, imageShape(x.shape, spatialAxes));
}

/// From a name such as "max_pool2d".
int64_t spatialAxesOf(const Call& call) {
    return call.node.op.find("1d") != std::string::npos ? 1 : 2;
}

Shape heightAndWidth(const Call& call, std::string_view name, int64_t spatialAxes, int64_t neutral) {
    const Shape values = call.perAxis(name, spatialAxes);
    return spatialAxes == 1 ? Shape{neutral, values[0]} : values;
}

Value addConvolution(const Value& x, const Value& weight, const Argument& bias, const Shape& stride,
                     const Shape& padding, const Shape& dilation, bool isTransposed, int64_t groups,
                     const Shape& shape) {
    return x.builder->call("aten.convolution.default",
                           {x, weight, bias, stride, padding, dilation, isTransposed, Shape{0, 0}, groups},
                           x.dtype, shape);
}

Values convolution(const Call& call) {
    const int64_t axes = call.tensor("weight").rank() - 2;
    const Value weight = asImage(call.tensor("weight"), axes);
    const Value x = asImage(call.input(), axes);
    const Shape shape = imageShape(call.shape(), axes);
    const Shape stride = heightAndWidth(call, "stride", axes, 1);
    const Shape dilation = heightAndWidth(call, "dilation", axes, 1);
    const int64_t groups = call.integer("groups");
    Shape padding{0, 0};
    if (call["padding"].as<std::string>() == nullptr)
        padding = heightAndWidth(call, "padding", axes, 0);
    else if (call["padding"].toString() == "same")
        padding = {dilation[0] * (weight.size(2) - 1) / 2, dilation[1] * (weight.size(3) - 1) / 2};

    if (!(call.has("transposed") ? call["transposed"].toBool() : call.has("output_padding")))
        return reshape(
            addConvolution(x, weight, call["bias"], stride, padding, dilation, false, groups, shape),
            call.shape());

    require(groups == 1 && dilation == Shape{1, 1},
            "LiteRT's transposed convolution has no groups and no dilation");
    const Shape whole{shape[0], shape[1], (x.size(2) - 1) * stride[0] + weight.size(2),
                      (x.size(3) - 1) * stride[1] + weight.size(3)};
    Value result = pad(addConvolution(x, weight, {}, stride, {0, 0}, dilation, true, 1, whole),
                       {0, 0, -padding[0], -padding[1]},
                       {0, 0, shape[2] + padding[0] - whole[2], shape[3] + padding[1] - whole[3]}, 0);
    if (call.has("bias"))
        result = result + reshape(call.tensor("bias"), {shape[1], 1, 1});
    return reshape(result, call.shape());
}

struct Pooling {
    Value x;
    Shape shape;
    Shape kernel;
    Shape stride;
    Shape padding;

    explicit Pooling(const Call& call) {
        const int64_t axes = spatialAxesOf(call);
        x = asImage(call.input(), axes);
        shape = imageShape(call.shape(), axes);
        kernel = heightAndWidth(call, "kernel_size", axes, 1);
        const auto* strides = call["stride"].as<ArgumentList>();
        stride = strides != nullptr && strides->empty() ? kernel : heightAndWidth(call, "stride", axes, 1);
        padding = heightAndWidth(call, "padding", axes, 0);
    }

    /// An image of x's size, padded so that every window lies inside.
    Value padded(const Value& image, const Argument& number) const {
        Shape after(4, 0);
        for (size_t i = 0; i < 2; ++i)
            after[i + 2] = std::max<int64_t>(
                (shape[i + 2] - 1) * stride[i] + kernel[i] - x.shape[i + 2] - padding[i], 0);
        return pad(image, {0, 0, padding[0], padding[1]}, after, number);
    }
};

/// The position of each window's first maximum, within its plane.
Value findMaxima(const Pooling& pooling, const Value& maxima) {
    const Shape plane{1, 1, pooling.x.size(2), pooling.x.size(3)};
    const Value positions =
        pooling.padded(reshape(maxima.builder->integers(firstIntegers(elementCount(plane))), plane), -1);
    const Value elements = pooling.padded(pooling.x, -INFINITY);
    Value found = maxima.builder->scalar(0, DType::Int64);
    for (int64_t offset = elementCount(pooling.kernel); offset-- > 0;) {
        const auto atOffset = [&](const Value& image) {
            const Value rows = slice(image, 2, offset / pooling.kernel[1], maxima.size(2), pooling.stride[0]);
            return slice(rows, 3, offset % pooling.kernel[1], maxima.size(3), pooling.stride[1]);
        };
        const Value position = atOffset(positions);
        found = where(binary("logical_and.default", compare("eq", atOffset(elements), maxima),
                             compare("ge", position, 0)),
                      position, found);
    }
    return found;
}

Values maxPool(const Call& call) {
    const Pooling pooling(call);
    require(heightAndWidth(call, "dilation", spatialAxesOf(call), 1) == Shape{1, 1},
            "LiteRT's pooling has no dilation");
    const Value maxima = call.builder.call(
        "aten.max_pool2d.default",
        {pooling.x, pooling.kernel, pooling.stride, pooling.padding, Shape{1, 1}, call["ceil_mode"]},
        pooling.x.dtype, pooling.shape);
    if (call.node.results.size() == 1 || !call.isUsed(1))
        return reshape(maxima, call.shape());
    return {reshape(maxima, call.shape()), reshape(findMaxima(pooling, maxima), call.shape())};
}

Value averageWindows(const Value& x, const Shape& kernel, const Shape& stride, const Shape& shape) {
    return x.builder->call("aten.avg_pool2d.default", {x, kernel, stride, Shape{0, 0}}, x.dtype, shape);
}

/// Averages whole windows over zero padding, then corrects those that torch divides by another number.
Values averagePool(const Call& call) {
    const Pooling pooling(call);
    const auto counted = [&](size_t axis, int64_t window) {
        const int64_t margin = call["count_include_pad"].toBool() ? pooling.padding[axis] : 0;
        const int64_t start = window * pooling.stride[axis] - pooling.padding[axis];
        return std::min<int64_t>(start + pooling.kernel[axis], pooling.x.shape[axis + 2] + margin) -
               std::max(start, -margin);
    };
    std::vector<double> factors;
    for (int64_t row = 0; row < pooling.shape[2]; ++row) {
        for (int64_t column = 0; column < pooling.shape[3]; ++column) {
            const int64_t divisor = call.has("divisor_override") ? call.integer("divisor_override")
                                                                 : counted(0, row) * counted(1, column);
            factors.push_back(static_cast<double>(elementCount(pooling.kernel)) /
                              static_cast<double>(divisor));
        }
    }
    Value result =
        averageWindows(pooling.padded(pooling.x, 0), pooling.kernel, pooling.stride, pooling.shape);
    if (std::ranges::count(factors, 1.0) != std::ssize(factors))
        result = result * call.builder.constant(Tensor::of(subShape(pooling.shape, 2, 4), factors));
    return reshape(result, call.shape());
}

Values adaptiveAveragePool(const Call& call) {
    Value x = asImage(call.input(), spatialAxesOf(call));
    const Shape shape = imageShape(call.shape(), spatialAxesOf(call));
    if (shape[2] == 1 && shape[3] == 1)
        return reshape(reduce("mean.dim", x, {2, 3}, true), call.shape());
    if (x.size(2) % shape[2] == 0 && x.size(3) % shape[3] == 0) {
        const Shape kernel{x.size(2) / shape[2], x.size(3) / shape[3]};
        return reshape(averageWindows(x, kernel, kernel, shape), call.shape());
    }
    for (const int64_t axis : {2, 3}) {
        Values means;
        for (int64_t i = 0; i < shape[axis]; ++i) {
            const int64_t start = i * x.size(axis) / shape[axis];
            const int64_t end = ((i + 1) * x.size(axis) + shape[axis] - 1) / shape[axis];
            means.push_back(reduce("mean.dim", slice(x, axis, start, end - start), {axis}, true));
        }
        x = concatenate(means, axis);
    }
    return reshape(x, call.shape());
}

/// Torch samples by the scale factor that it was given, which is not always the ratio of the sizes.
void requireWholeScales(const Call& call) {
    require(!call.has("scales_h") && !call.has("scales_w"), "it has both a size and scale factors");
    if (!call.has("scale_factors"))
        return;
    const ArgumentList& factors = call["scale_factors"].toList();
    for (size_t i = 0; i < factors.size(); ++i) {
        require(factors[i].toDouble() * static_cast<double>(call.input().shape.at(i + 2)) ==
                    static_cast<double>(call.shape().at(i + 2)),
                "its scale factor does not give a whole size");
    }
}

Values resizeBilinear(const Call& call) {
    requireWholeScales(call);
    return call.builder.call(
        "aten.upsample_bilinear2d.default",
        {call.input(), call.builder.numbers(subShape(call.shape(), 2, 4)), call["align_corners"]},
        call.dtype(), call.shape());
}

Values resizeNearest(const Call& call) {
    requireWholeScales(call);
    Value x = call.input();
    for (int64_t axis = 2; axis < x.rank(); ++axis) {
        Shape positions = firstIntegers(call.shape().at(axis));
        // In float32, to round as torch does.
        const float scale = static_cast<float>(x.size(axis)) / static_cast<float>(positions.size());
        for (int64_t& position : positions)
            position = std::min<int64_t>(static_cast<int64_t>(static_cast<float>(position) * scale),
                                         x.size(axis) - 1);
        x = take(x, axis, call.builder.integers(positions));
    }
    return x;
}

} // namespace

std::vector<Decomposition> imageDecompositions() {
    return {
        {"convolution conv1d conv1d.padding conv2d conv2d.padding conv_transpose1d conv_transpose2d.input",
         convolution},
        {"max_pool1d max_pool2d max_pool2d_with_indices", maxPool},
        {"avg_pool1d avg_pool2d", averagePool},
        {"adaptive_avg_pool1d adaptive_avg_pool2d _adaptive_avg_pool2d", adaptiveAveragePool},
        {"upsample_bilinear2d upsample_bilinear2d.vec", resizeBilinear},
        {"upsample_nearest1d.vec upsample_nearest2d.vec upsample_nearest3d.vec", resizeNearest},
    };
}

} // namespace fxsleuth::builtin

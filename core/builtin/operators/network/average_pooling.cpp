#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/pooling.h"
#include "core/builtin/operators/network/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <algorithm>

// The primitive pools NCHW images, and has no padding but that of LiteRT's SAME.
namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// Padding does not count.
Value meanOfImages(const Value& image, const Windows& windows, const Sizes& shape) {
    ArgumentList arguments = poolArguments(image, windows);
    arguments.insert(arguments.end(), {windows[0].roundsUp, false});
    return image.builder->call("aten.avg_pool2d.default", arguments, image.dtype, shape);
}

/// For each window, its size over the number of its elements that lie within `margin` of the axis.
Value coverageFactors(Builder& builder, const Window& window, const Size& size, const Size& count,
                      int64_t margin) {
    const Value starts = positions(builder, count, DType::Float32) * window.stride - window.padding;
    const Value counted = binary("minimum.default", starts + window.kernel, builder.number(size + margin)) -
                          binary("maximum.default", starts, -margin);
    return builder.scalar(window.kernel, DType::Float32) / counted;
}

enum class Divisor { Elements, ElementsAndPadding, Kernel };

Divisor divisorOf(const Call& call) {
    if (call.has("divisor_override"))
        return Divisor::Kernel;
    return call["count_include_pad"].toBool() ? Divisor::ElementsAndPadding : Divisor::Elements;
}

/// Averages whole windows over zero padding, then corrects those that torch divides by another number.
Value averageImages(const Value& image, const Windows& windows, const Sizes& shape, Divisor divisor) {
    Builder& builder = *image.builder;
    Shape before(4, 0);
    Shape after(4, 0);
    Windows whole;
    bool isSame = divisor != Divisor::Kernel;
    Value factors = builder.scalar(1, image.dtype);
    for (int64_t axis = 2; axis < 4; ++axis) {
        const Window& window = windows[axis - 2];
        const int64_t margin = divisor == Divisor::Elements ? 0 : window.padding;
        before[axis] = window.padding;
        after[axis] = window.paddingAfter(image.size(axis), shape[axis]);
        whole.push_back({window.kernel, window.stride});
        isSame = isSame && margin == 0 && window.padsLikeSame(image.size(axis), shape[axis]);
        if (divisor != Divisor::Kernel && std::max(before[axis], after[axis]) > margin)
            factors = reshape(coverageFactors(builder, window, image.size(axis), shape[axis], margin),
                              vectorShape(4, axis, shape[axis])) *
                      factors;
    }
    if (isSame)
        return meanOfImages(image, windows, shape);
    const Value means = meanOfImages(pad(image, before, after, 0), whole, shape);
    return isAll(factors, 1) ? means : means * factors;
}

Values averagePool(const Call& call) {
    const Windows windows = poolingWindows(call);
    const Divisor divisor = divisorOf(call);
    Value means =
        poolAsImages(call, windows, [&](const Value& image, const Windows& pair, const Sizes& shape) {
            return averageImages(image, pair, shape, divisor);
        });
    if (divisor != Divisor::Kernel)
        return means;
    double factor = 1 / call["divisor_override"].toDouble();
    for (const Window& window : windows)
        factor *= static_cast<double>(window.kernel);
    return means * factor;
}

Values adaptiveAveragePool(const Call& call) {
    const Adaptive adaptive(call);
    Value x = call.input();
    if (adaptive.isGlobal)
        return reduce("mean.dim", x, adaptive.axes, true);
    if (adaptive.windows)
        return poolAsImages(call, *adaptive.windows, meanOfImages);
    for (const int64_t axis : adaptive.axes) {
        if (x.size(axis) == call.shape()[axis])
            continue;
        const auto [taps, counts] = adaptiveTaps(call.builder, x.size(axis), call.shape()[axis]);
        x = reshape(sum(taps.read(x, axis, 0), {2}, false) / counts,
                    withSize(x.shape, axis, call.shape()[axis]));
    }
    return x;
}

Values averagePoolGradient(const Call& call) {
    const Divisor divisor = divisorOf(call);
    const Windows windows = windowsOf(call, call.perAxis("kernel_size", spatialAxesOf(call)));
    Value gradient = divisor == Divisor::Kernel ? call.input() / call["divisor_override"] : call.input();
    int64_t axis = firstSpatialAxis(call, std::ssize(windows));
    for (const Window& window : windows) {
        const Size size = call.shape()[axis];
        const Size count = gradient.size(axis);
        if (divisor != Divisor::Kernel) {
            const int64_t margin = divisor == Divisor::Elements ? 0 : window.padding;
            const Value shares = coverageFactors(call.builder, window, size, count, margin) / window.kernel;
            gradient = gradient * reshape(shares, vectorShape(gradient.rank(), axis, count));
        }
        const Taps taps = Taps::before(window.positions(call.builder, count), call.builder.number(size));
        gradient = taps.distribute(gradient, axis++, size);
    }
    return gradient;
}

Values adaptiveAveragePoolGradient(const Call& call) {
    Value gradient = call.input();
    for (int64_t axis = firstSpatialAxis(call, spatialAxesOf(call)); axis < gradient.rank(); ++axis) {
        const Size count = gradient.size(axis);
        const auto [taps, counts] = adaptiveTaps(call.builder, call.shape()[axis], count);
        gradient = taps.distribute(gradient / reshape(counts, vectorShape(gradient.rank(), axis, count)),
                                   axis, call.shape()[axis]);
    }
    return gradient;
}

} // namespace

std::vector<Decomposition> averagePoolingDecompositions() {
    return {
        {"avg_pool1d avg_pool2d avg_pool3d", averagePool},
        {"adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d "
         "_adaptive_avg_pool3d",
         adaptiveAveragePool},
        {"avg_pool2d_backward avg_pool3d_backward", averagePoolGradient},
        {"_adaptive_avg_pool2d_backward _adaptive_avg_pool3d_backward", adaptiveAveragePoolGradient},
    };
}

} // namespace fxsleuth::builtin

#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/pooling.h"
#include "core/builtin/operators/network/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <algorithm>
#include <limits>
#include <ranges>

// The primitive pools NCHW images, without dilation.
namespace fxsleuth::builtin {
namespace {

using namespace aten;

Value maxOfImages(const Value& image, const Windows& windows, const Sizes& shape) {
    ArgumentList arguments = poolArguments(image, windows);
    arguments.insert(arguments.end(), {Shape{1, 1}, windows[0].roundsUp});
    return image.builder->call("aten.max_pool2d.default", arguments, image.dtype, shape);
}

Argument lowestOf(DType dtype) {
    if (isFloating(dtype))
        return -std::numeric_limits<double>::infinity();
    return dtype == DType::UInt8 ? 0 : std::numeric_limits<int64_t>::min() >> (64 - 8 * sizeOf(dtype));
}

/// Any max pooling, one axis at a time. An index is that of the window's first maximum or last NaN, within
/// its plane.
Values maxOfTaps(const Call& call, const std::vector<Taps>& taps) {
    const bool needsIndices = call.node.results.size() > 1 && call.isUsed(1);
    const Value none = call.builder.scalar(int64_t{std::numeric_limits<int32_t>::max()}, DType::Int64);
    Value maxima = call.input();
    std::optional<Value> indices;
    Size stride = 1;
    int64_t axis = maxima.rank();
    for (const Taps& along : std::views::reverse(taps)) {
        const Sizes shape = withSize(maxima.shape, --axis, along.positions.size(0));
        const Value elements = along.read(maxima, axis, lowestOf(maxima.dtype));
        const Value largest = greatest(elements, {2}, true);
        maxima = reshape(largest, shape);
        if (!needsIndices)
            continue;
        Value offsets = along.positions * call.builder.number(stride);
        if (along.isInside)
            offsets = where(*along.isInside, offsets, none);
        Value candidates = unsqueeze(offsets, 2);
        if (indices)
            candidates = candidates + along.read(*indices, axis, 0);
        Value isBeaten = compare("lt", elements, largest);
        if (isFloating(elements.dtype)) {
            // Without XNNPACK, the maximum of minus infinities is the lowest float, which beats none of them.
            isBeaten = both(isBeaten, compare("gt", largest, double{std::numeric_limits<float>::lowest()}));
            // Negated, the index of the last NaN is the least.
            candidates = where(isNan(elements), -candidates, candidates);
        }
        candidates = where(isBeaten, none, candidates);
        indices = reshape(unary("abs", reduce("amin.default", candidates, {2}, true)), shape);
        stride *= call.input().size(axis);
    }
    return indices ? Values{maxima, *indices} : Values(maxima);
}

Values maxOfWindows(const Call& call, const Windows& windows) {
    const Value x = call.input();
    const bool needsIndices = call.node.results.size() > 1 && call.isUsed(1);
    if (!needsIndices && x.dtype == DType::Float32 &&
        std::ranges::all_of(windows, [](const Window& window) { return window.dilation == 1; }))
        return poolAsImages(call, windows, maxOfImages);
    std::vector<Taps> taps;
    int64_t axis = firstSpatialAxis(call, std::ssize(windows));
    for (const Window& window : windows) {
        require(!needsIndices || window.padding == 0 || x.size(axis) >= window.dilation,
                "a window may hold nothing but padding, and then has no index");
        taps.push_back(Taps::before(window.positions(call.builder, call.shape()[axis]),
                                    call.builder.number(x.size(axis))));
        ++axis;
    }
    return maxOfTaps(call, taps);
}

Values adaptiveMaxPool(const Call& call) {
    const Adaptive adaptive(call);
    if (adaptive.isGlobal && !call.isUsed(1))
        return greatest(call.input(), adaptive.axes, true);
    if (adaptive.windows)
        return maxOfWindows(call, *adaptive.windows);
    std::vector<Taps> taps;
    for (const int64_t axis : adaptive.axes)
        taps.push_back(adaptiveTaps(call.builder, call.input().size(axis), call.shape()[axis]).first);
    return maxOfTaps(call, taps);
}

/// Puts each element of a pooled tensor where its index says, among zeros.
Value unpool(const Call& call, Combine how) {
    const Value x = call.input();
    const int64_t first = firstSpatialAxis(call, spatialAxesOf(call));
    const auto asRows = [&](const Sizes& shape) -> Sizes {
        return {product(subShape(shape, 0, first)), product(subShape(shape, first, x.rank()))};
    };
    const Value zeros = full(call.builder, asRows(call.shape()), 0, x.dtype);
    const Value indices = reshape(call.tensor("indices"), asRows(x.shape));
    return reshape(scatterAlong(zeros, 1, indices, reshape(x, asRows(x.shape)), how), call.shape());
}

} // namespace

std::vector<Decomposition> maxPoolingDecompositions() {
    using C = const Call&;
    return {
        {"max_pool1d max_pool2d max_pool3d max_pool1d_with_indices max_pool2d_with_indices "
         "max_pool3d_with_indices",
         [](C c) { return maxOfWindows(c, poolingWindows(c)); }},
        {"adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d", adaptiveMaxPool},
        {"max_unpool2d max_unpool3d", [](C c) -> Values { return unpool(c, Combine::Replace); }},
        {"max_pool2d_with_indices_backward max_pool3d_with_indices_backward adaptive_max_pool2d_backward "
         "adaptive_max_pool3d_backward",
         [](C c) -> Values { return unpool(c, Combine::Sum); }},
    };
}

} // namespace fxsleuth::builtin

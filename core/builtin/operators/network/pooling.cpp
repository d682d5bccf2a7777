#include "core/builtin/operators/network/pooling.h"

#include "core/builtin/operators/math/primitives.h"

namespace fxsleuth::builtin {

using namespace aten;

Windows poolingWindows(const Call& call) {
    Windows windows = windowsOf(call, call.perAxis("kernel_size", spatialAxesOf(call)));
    int64_t axis = firstSpatialAxis(call, std::ssize(windows));
    for (const Window& window : windows) {
        const Size size = call.input().size(axis);
        const Size count = call.shape()[axis++];
        // Whether torch drops a last window that starts in the padding then depends on the size, and export
        // assumes that it does as for the example.
        const bool mayDropWindow = window.roundsUp && window.padding + window.stride > window.extent();
        require(!mayDropWindow || size.isFixed() || count == (size + window.padding - 1) / window.stride + 1,
                "in this ceil mode, the size that the program records holds only for some inputs");
    }
    return windows;
}

Value poolAsImages(const Call& call, Windows windows, const ImagePool& pool) {
    const int64_t axes = std::ssize(windows);
    const Sizes from = imageShape(call.input().shape, axes);
    const Sizes to = imageShape(call.shape(), axes);
    if (axes == 1)
        windows.insert(windows.begin(), Window{.roundsUp = windows[0].roundsUp});
    if (axes < 3)
        return reshape(pool(reshape(call.input(), from), windows, to), call.shape());
    // Volumes are pooled within each plane first, and then across the planes.
    const Value planes = pool(reshape(call.input(), {from[0], from[1] * from[2], from[3], from[4]}),
                              {windows[1], windows[2]}, {from[0], from[1] * from[2], to[3], to[4]});
    const Sizes columns{to[0], to[1], from[2], to[3] * to[4]};
    return reshape(pool(reshape(planes, columns), {windows[0], {.roundsUp = windows[0].roundsUp}},
                        withSize(columns, 2, to[2])),
                   call.shape());
}

ArgumentList poolArguments(const Value& image, const Windows& windows) {
    return {image, Shape{windows[0].kernel, windows[1].kernel}, Shape{windows[0].stride, windows[1].stride},
            Shape{windows[0].padding, windows[1].padding}};
}

Adaptive::Adaptive(const Call& call) {
    const Value x = call.input();
    for (int64_t axis = firstSpatialAxis(call, spatialAxesOf(call)); axis < x.rank(); ++axis) {
        const Size count = call.shape()[axis];
        const Size kernel = x.size(axis) / count;
        axes.push_back(axis);
        isGlobal = isGlobal && count == 1;
        if (windows && kernel.isFixed() && kernel * count == x.size(axis))
            windows->push_back({kernel, kernel});
        else
            windows.reset();
    }
}

std::pair<Taps, Value> adaptiveTaps(Builder& builder, const Size& size, const Size& count) {
    const Value scaled = reshape(range(builder, count), {count, 1}) * builder.number(size);
    const Value starts = floorDivide(scaled, builder.number(count));
    const Value ends = floorDivide(scaled + builder.number(size + count - 1), builder.number(count));
    const Size longest = (size + 2 * count - 2) / count;
    return {Taps::before(starts + range(builder, longest), ends), ends - starts};
}

} // namespace fxsleuth::builtin

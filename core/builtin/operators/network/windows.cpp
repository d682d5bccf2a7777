#include "core/builtin/operators/network/windows.h"

#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <algorithm>

namespace fxsleuth::builtin {

using namespace aten;

int64_t Window::paddingAfter(const Size& size, const Size& count) const {
    if (size.isFixed())
        return larger((count - 1) * stride + extent() - size - padding, 0);
    // Ceil mode adds a window that overhangs by less than a stride, unless it would start in the padding.
    return roundsUp ? std::min(padding + stride - 1, extent() - 1) : padding;
}

bool Window::padsLikeSame(const Size& size, const Size& count) const {
    return count == (size + stride - 1) / stride &&
           padding == larger((count - 1) * stride + extent() - size, 0) / 2;
}

Value Window::positions(Builder& builder, const Size& count) const {
    return reshape(range(builder, count) * stride, {count, 1}) +
           (range(builder, kernel) * dilation - padding);
}

Windows windowsOf(const Call& call, const Shape& kernel) {
    const auto perAxis = [&](std::string_view name, const Shape& usual) {
        if (!call.has(name) || call[name].as<std::string>() != nullptr)
            return usual;
        const auto* list = call[name].as<ArgumentList>();
        return list != nullptr && list->empty() ? usual : call.perAxis(name, kernel.size());
    };
    const Shape stride = perAxis("stride", kernel);
    const Shape padding = perAxis("padding", Shape(kernel.size(), 0));
    const Shape dilation = perAxis("dilation", Shape(kernel.size(), 1));
    const bool roundsUp = call.has("ceil_mode") && call["ceil_mode"].toBool();
    Windows windows;
    for (size_t i = 0; i < kernel.size(); ++i) {
        require(kernel[i] > 0 && stride[i] > 0 && dilation[i] > 0 && padding[i] >= 0,
                "its window is not valid");
        windows.push_back({kernel[i], stride[i], padding[i], kernel[i] == 1 ? 1 : dilation[i], roundsUp});
    }
    return windows;
}

int64_t spatialAxesOf(const Call& call) {
    return call.node.op.at(call.node.op.find_first_of("123")) - '0';
}

int64_t firstSpatialAxis(const Call& call, int64_t spatialAxes) {
    const int64_t first = call.input().rank() - spatialAxes;
    require(first >= 1 && first <= 2 && std::ssize(call.shape()) == call.input().rank(),
            "its input has the wrong number of axes");
    return first;
}

Sizes imageShape(const Sizes& shape, int64_t spatialAxes) {
    Sizes image = padToRank(shape, spatialAxes + 2);
    if (spatialAxes == 1)
        image.insert(image.begin() + 2, 1);
    return image;
}

Sizes aroundAxis(const Sizes& shape, int64_t axis) {
    return {product(subShape(shape, 0, axis)), shape.at(axis),
            product(subShape(shape, axis + 1, std::ssize(shape)))};
}

Taps Taps::before(const Value& positions, const Argument& end) {
    const Value isInside = both(compare("ge", positions, 0), compare("lt", positions, end));
    if (isAll(isInside, 1))
        return {positions, std::nullopt};
    return {where(isInside, positions, 0), isInside};
}

Value Taps::read(const Value& x, int64_t axis, const Argument& filler) const {
    const Value elements = take(reshape(x, aroundAxis(x.shape, axis)), 1, positions);
    return isInside ? where(unsqueeze(*isInside, 2), elements, filler) : elements;
}

Value Taps::distribute(const Value& x, int64_t axis, const Size& size) const {
    const Sizes around = aroundAxis(x.shape, axis);
    Value parts =
        expand(unsqueeze(reshape(x, around), 2), {around[0], around[1], positions.size(1), around[2]});
    if (isInside)
        parts = where(unsqueeze(*isInside, 2), parts, 0);
    const Value sums =
        sumAt(reshape(parts, withSize(around, 1, positions.count())), 1, flatten(positions), size);
    return reshape(sums, withSize(x.shape, axis, size));
}

bool isAll(const Value& x, double number) {
    if (x.constant() == nullptr)
        return false;
    return std::ranges::all_of(x.constant()->toDoubles(), [&](double item) { return item == number; });
}

} // namespace fxsleuth::builtin

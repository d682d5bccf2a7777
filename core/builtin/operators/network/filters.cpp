#include "core/builtin/operators/network/filters.h"

#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <numbers>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Value linearWeight(const Value& distance) {
    return unary("relu", 1 - distance);
}

/// Keys' cubic, with the slope that it has at distance 1.
Value cubicWeight(const Value& distance, double slope) {
    const Value near = (distance * (slope + 2) - (slope + 3)) * distance * distance + 1;
    const Value far = (((distance - 5) * distance + 8) * distance - 4) * slope;
    return where(compare("lt", distance, 1), near, where(compare("lt", distance, 2), far, 0));
}

Value sinc(const Value& x) {
    const Value angle = x * std::numbers::pi;
    return where(compare("ne", x, 0), unary("sin", angle) / angle, 1);
}

Value lanczosWeight(const Value& distance) {
    return where(compare("lt", distance, 3), sinc(distance) * sinc(distance / 3), 0);
}

} // namespace

const Filter kLinearFilter{2, linearWeight};
const Filter kCubicFilter{4, [](const Value& distance) { return cubicWeight(distance, -0.75); }};
const Filter kPillowCubicFilter{4, [](const Value& distance) { return cubicWeight(distance, -0.5); }};
const Filter kLanczosFilter{6, lanczosWeight};

Neighbours neighboursOf(const Value& points, const Filter& filter) {
    const Value column = unsqueeze(points, points.rank());
    const Value below = unary("floor", column);
    const Value offsets = cast(range(*points.builder, filter.width) - (filter.width / 2 - 1), points.dtype);
    return {below + offsets, filter.weigh(unary("abs", column - below - offsets))};
}

Value clampToAxis(const Value& positions, const Size& size) {
    return binary("minimum.default", binary("maximum.default", positions, 0),
                  positions.builder->number(size - 1));
}

} // namespace fxsleuth::builtin

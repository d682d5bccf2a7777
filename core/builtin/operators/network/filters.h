#pragma once

#include "core/builtin/builder.h"

namespace fxsleuth::builtin {

/// How an interpolation weighs the elements around a point.
struct Filter {
    /// How many elements it covers.
    int64_t width;
    /// Takes distances, which are not negative.
    Value (*weigh)(const Value& distance);
};

extern const Filter kLinearFilter;
extern const Filter kCubicFilter;
/// Torch's antialiasing follows Pillow, whose cubic has another slope.
extern const Filter kPillowCubicFilter;
extern const Filter kLanczosFilter;

/// Both are floats, with one more axis than the points, as long as the filter is wide.
struct Neighbours {
    Value positions;
    Value weights;
};

/// The positions may lie outside the image.
Neighbours neighboursOf(const Value& points, const Filter& filter);
/// Limits positions to an axis of that size.
Value clampToAxis(const Value& positions, const Size& size);

} // namespace fxsleuth::builtin

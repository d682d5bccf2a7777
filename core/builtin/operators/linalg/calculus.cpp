#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Value promoted(const Value& x, DType dtype) {
    require(isFloating(x.dtype) || sizeOf(x.dtype) >= 4, "PyTorch's arithmetic in {} would wrap around",
            nameOf(x.dtype));
    return cast(x, dtype);
}

/// Without so many elements at the start and at the end of the axis.
Value trimmed(const Value& x, int64_t axis, int64_t first, int64_t last) {
    return slice(x, axis, first, x.size(axis) - first - last);
}

/// The distances between neighbouring coordinates, shaped to broadcast against y. A vector lies along the
/// axis.
Value gapsBetween(const Value& coordinates, const Value& y, int64_t axis) {
    const Value x =
        reshape(coordinates, coordinates.rank() == 1 ? vectorShape(y.rank(), axis, coordinates.count())
                                                     : padToRank(coordinates.shape, y.rank()));
    const Value later = trimmed(x, axis, 1, 0);
    return promoted(later - trimmed(x, axis, 0, 1), y.dtype);
}

Value trapezoidAreas(const Call& call, int64_t axis) {
    const Value y = promoted(call.input(), call.dtype());
    const Value later = trimmed(y, axis, 1, 0);
    const Value heights = (trimmed(y, axis, 0, 1) + later) * 0.5;
    return call.has("x") ? heights * gapsBetween(call.tensor("x"), y, axis) : heights * call["dx"];
}

Values trapezoid(const Call& call) {
    const int64_t axis = call.input().axis(call.integer("dim"));
    if (const Size count = call.input().size(axis); count == 0 || count == 1)
        return full(call.builder, call.shape(), 0, call.dtype());
    return sum(trapezoidAreas(call, axis), {axis}, false);
}

Values cumulativeTrapezoid(const Call& call) {
    const int64_t axis = call.input().axis(call.integer("dim"));
    return cumulativeSum(trapezoidAreas(call, axis), axis);
}

/// The slope at one end, of the line or the parabola through the nearest points.
Value slopeAtEdge(const Value& y, const Value& gaps, int64_t axis, bool isLast, bool isSecondOrder) {
    const auto inwards = [&](const Value& x, int64_t steps) {
        return x.rank() == 0 ? x : slice(x, axis, isLast ? x.size(axis) - 1 - steps : Size(steps), 1);
    };
    const auto slope = [&](int64_t steps) {
        const Value later = inwards(y, isLast ? steps : steps + 1);
        const Value rise = later - inwards(y, isLast ? steps + 1 : steps);
        return rise / inwards(gaps, steps);
    };
    Value outer = slope(0);
    if (!isSecondOrder)
        return outer;
    const Value gap = inwards(gaps, 0);
    const Value share = gap / (gap + inwards(gaps, 1));
    return outer + (outer - slope(1)) * share;
}

Value innerSlopes(const Value& y, const Value& gaps, int64_t axis) {
    const Value before = trimmed(y, axis, 0, 2);
    const Value after = trimmed(y, axis, 2, 0);
    if (gaps.rank() == 0)
        return (after - before) / (gaps * 2);
    const Value back = trimmed(gaps, axis, 0, 1);
    const Value ahead = trimmed(gaps, axis, 1, 0);
    const Value span = back + ahead;
    const Value middle = trimmed(y, axis, 1, 1) * ((ahead - back) / (back * ahead));
    return middle - before * (ahead / (back * span)) + after * (back / (ahead * span));
}

/// A scalar for an even spacing.
Value gapsFor(const Call& call, const Value& y, size_t result, int64_t axis) {
    if (!call.has("spacing"))
        return call.builder.scalar(1, y.dtype);
    const auto* list = call["spacing"].as<ArgumentList>();
    const Argument& spacing = list != nullptr ? list->at(result) : call["spacing"];
    if (call.node.op.starts_with("aten.gradient.tensor"))
        return gapsBetween(call.builder.value(spacing.toValueName()), y, axis);
    return call.builder.scalar(spacing, y.dtype);
}

Values gradient(const Call& call) {
    const Value y = promoted(call.input(), call.dtype());
    const bool isSecondOrder = call.integer("edge_order") == 2;
    const Shape dims =
        call.has("dim") ? call.perAxis("dim", call.node.results.size()) : firstIntegers(y.rank());
    Values slopes;
    for (const int64_t dim : dims) {
        const int64_t axis = y.axis(dim);
        const Value gaps = gapsFor(call, y, slopes.size(), axis);
        Values parts{slopeAtEdge(y, gaps, axis, false, isSecondOrder)};
        if (y.size(axis) != 2)
            parts.push_back(innerSlopes(y, gaps, axis));
        parts.push_back(slopeAtEdge(y, gaps, axis, true, isSecondOrder));
        slopes.push_back(concatenate(parts, axis));
    }
    return slopes;
}

} // namespace

std::vector<Decomposition> calculusDecompositions() {
    return {
        {"trapezoid.x trapezoid.dx trapz.x trapz.dx", trapezoid},
        {"cumulative_trapezoid.x cumulative_trapezoid.dx", cumulativeTrapezoid},
        {"gradient.array gradient.scalarint gradient.scalararray gradient.scalarrayint "
         "gradient.scalarrayarray gradient.tensorarray gradient.tensorarrayint",
         gradient},
    };
}

} // namespace fxsleuth::builtin

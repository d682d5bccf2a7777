#include "core/builtin/circle/operation.h"
#include "core/builtin/tfl/grid.h"

namespace fxsleuth::builtin::circle {

Value copy(const Value& x) {
    const QuantisationGrid* grid = tfl::gridOf(x);
    if (grid == nullptr)
        return emit({x.builder, "CAST", {x}, x.dtype, x.shape});
    return tfl::onGrid("RESHAPE", {x, tfl::integers(*x.builder, x.shape)}, x.dtype, *grid);
}

Value unary(const char* name, const Value& x) {
    return emit({x.builder, name, {x}, x.dtype, x.shape});
}

Value binary(const char* name, const Value& first, const Value& second) {
    return emit(
        {first.builder, name, {first, second}, first.dtype, broadcastShapes(first.shape, second.shape)});
}

Value compare(const char* name, const Value& first, const Value& second) {
    return emit(
        {first.builder, name, {first, second}, DType::Bool, broadcastShapes(first.shape, second.shape)});
}

Value select(const Value& condition, const Value& chosen, const Value& otherwise) {
    const Sizes shape = broadcastShapes(condition.shape, broadcastShapes(chosen.shape, otherwise.shape));
    return emit({chosen.builder, "SELECT_V2", {condition, chosen, otherwise}, chosen.dtype, shape});
}

Value cast(const Value& x, DType dtype) {
    if (x.dtype == dtype || x.constant() != nullptr)
        return tfl::cast(x, dtype);
    return emit({x.builder, "CAST", {x}, dtype, x.shape});
}

Value reshape(const Value& x, const Sizes& shape) {
    if (x.shape == shape || x.constant() != nullptr || !shape.empty())
        return tfl::reshape(x, shape);
    return emit({x.builder, "RESHAPE", {x}, x.dtype, shape});
}

Value broadcast(const Value& x, const Sizes& shape) {
    if (x.count() == product(shape))
        return reshape(x, shape);
    const Value source = reshape(x, padToRank(x.shape, shape.size()));
    Sizes factors;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        factors.push_back(source.shape[axis] == 1 ? shape[axis] : Size(1));
    return emit({x.builder, "TILE", {source, tfl::integers(*x.builder, factors)}, x.dtype, shape});
}

Value slice(const Value& x, int64_t axis, int64_t start, int64_t count) {
    const Sizes shape = withSize(x.shape, axis, count);
    if (shape == x.shape)
        return x;
    const Value corner = tfl::integers(*x.builder, withSize(Sizes(x.rank(), 0), axis, start));
    return emit({x.builder, "SLICE", {x, corner, tfl::integers(*x.builder, shape)}, x.dtype, shape});
}

Value concatenate(const Values& parts, int64_t axis) {
    const Value& first = parts.front();
    Size size = 0;
    for (const Value& part : parts)
        size += part.shape[axis];
    return emit({first.builder,
                 "CONCATENATION",
                 ArgumentList(parts.begin(), parts.end()),
                 first.dtype,
                 withSize(first.shape, axis, size),
                 {{"axis", axis}}});
}

Value gather(const Value& x, int64_t axis, const Value& indices) {
    const Sizes shape =
        joinShapes({subShape(x.shape, 0, axis), indices.shape, subShape(x.shape, axis + 1, x.rank())});
    return emit({x.builder, "GATHER", {x, indices}, x.dtype, shape, {{"axis", axis}}});
}

Value pad(const Value& x, int64_t axis, int64_t before, int64_t after, const Argument& scalar) {
    if (before == 0 && after == 0)
        return x;
    Shape amounts(2 * x.rank());
    amounts[2 * axis] = before;
    amounts[2 * axis + 1] = after;
    Operation padding{x.builder,
                      "PAD",
                      {x, reshape(tfl::integers(*x.builder, amounts), {x.rank(), 2})},
                      x.dtype,
                      withSize(x.shape, axis, x.shape[axis] + before + after)};
    if (!scalar.isNone()) {
        padding.name = "PADV2";
        padding.operands.push_back(scalar);
    }
    return emit(padding);
}

Value like(const Value& x, const Argument& number) {
    return x.builder->scalar(number, x.dtype);
}

} // namespace fxsleuth::builtin::circle

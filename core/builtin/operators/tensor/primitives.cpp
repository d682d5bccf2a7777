#include "core/builtin/operators/tensor/primitives.h"

#include "core/builtin/operators/math/primitives.h"

#include <algorithm>

namespace fxsleuth::builtin::aten {
namespace {

Value countedZeros(const Value& count, const Size& size) {
    return count.builder->call("aten.repeat_interleave.Tensor", {flatten(count)}, DType::Int64, {size});
}

} // namespace

Value positions(Builder& builder, const Size& count, DType dtype) {
    return builder.call("aten.arange.default", {builder.number(count), dtype}, dtype, {count});
}

Value positionsAlong(Builder& builder, const Sizes& shape, int64_t axis) {
    return reshape(positions(builder, shape.at(axis)), vectorShape(shape.size(), axis, shape[axis]));
}

Value stridedPositions(Builder& builder, const Sizes& shape, const Sizes& strides) {
    std::optional<Value> places;
    for (int64_t axis = std::ssize(shape); axis-- > 0;) {
        const Value steps = positionsAlong(builder, shape, axis) * builder.number(strides.at(axis));
        places = places ? *places + steps : steps;
    }
    return places ? *places : builder.scalar(0, DType::Int64);
}

void defineSize(const Value& count, const Size& size) {
    // A size is read from the first tensor that has it.
    if (!size.example())
        countedZeros(count, size);
}

Value positionsUpTo(const Value& count, const Size& size) {
    return size.example() ? positions(*count.builder, size)
                          : cumulativeSum(countedZeros(count, size) + 1, 0) - 1;
}

Value flatten(const Value& x) {
    return reshape(x, {x.count()});
}

Value unsqueeze(const Value& x, int64_t axis) {
    return reshape(x, joinShapes({subShape(x.shape, 0, axis), {1}, subShape(x.shape, axis, x.rank())}));
}

Value moveAxis(const Value& x, int64_t from, int64_t to) {
    if (from == to)
        return x;
    Shape order = firstIntegers(x.rank());
    order.erase(order.begin() + x.axis(from));
    order.insert(order.begin() + x.axis(to), x.axis(from));
    return permute(x, order);
}

Value flip(const Value& x, int64_t axis) {
    if (x.size(axis) == 1 || x.count() == 0)
        return x;
    return x.builder->call("aten.flip.default", {x, Shape{axis}}, x.dtype, x.shape);
}

Value selectAt(const Value& x, int64_t axis, const Size& index) {
    return reshape(slice(x, axis, index, 1), reducedShape(x.shape, {axis}, false));
}

Value stack(const Values& parts, int64_t axis) {
    Values layers;
    for (const Value& part : parts)
        layers.push_back(unsqueeze(part, axis));
    return concatenate(layers, axis);
}

Value padAlong(const Value& x, int64_t axis, const Size& before, const Size& after, const Argument& number) {
    const Sizes none(x.rank(), 0);
    return pad(x, withSize(none, axis, before), withSize(none, axis, after), number);
}

Value spread(const Value& x, int64_t axis, const Size& step, const Argument& number) {
    if (step == 1)
        return x;
    return reshape(padAlong(unsqueeze(x, axis + 1), axis + 1, 0, step - 1, number),
                   withSize(x.shape, axis, x.size(axis) * step));
}

Value windows(const Value& x, int64_t axis, const Size& size, int64_t step) {
    const Size count = (x.size(axis) - size) / step + 1;
    if (size != step)
        return take(x, axis, stridedPositions(*x.builder, {count, size}, {step, 1}));
    return reshape(
        slice(x, axis, 0, count * size),
        joinShapes({subShape(x.shape, 0, axis), {count, size}, subShape(x.shape, axis + 1, x.rank())}));
}

Value oneHot(const Value& indices, const Size& classes) {
    return compare("eq", unsqueeze(indices, indices.rank()),
                   positions(*indices.builder, classes, indices.dtype));
}

Value diagonalMask(Builder& builder, const Size& rows, const Size& columns, const Size& offset) {
    const Value row = positions(builder, rows);
    return oneHot(offset == 0 ? row : row + builder.number(offset), columns);
}

Value diagonalOf(const Value& x, int64_t offset) {
    const Size rows = x.size(-2);
    const Size columns = x.size(-1);
    const Size count =
        larger(offset >= 0 ? smaller(rows, columns - offset) : smaller(rows + offset, columns), 0);
    const Size start = offset >= 0 ? Size(offset) : columns * -offset;
    const int64_t axis = x.rank() - 2;
    const Value flat = reshape(x, joinShapes({subShape(x.shape, 0, axis), {rows * columns}}));
    Builder& builder = *x.builder;
    return take(flat, axis, positions(builder, count) * builder.number(columns + 1) + builder.number(start));
}

Value embedDiagonal(const Value& x, int64_t offset) {
    const int64_t axis = x.rank() - 1;
    const Size count = x.size(axis);
    const Size side = count + std::abs(offset);
    const Size start = offset >= 0 ? Size(offset) : side * -offset;
    const Value spaced = spread(x, axis, side + 1, 0);
    return reshape(padAlong(spaced, axis, start, side * side - start - spaced.size(axis), 0),
                   joinShapes({subShape(x.shape, 0, axis), {side, side}}));
}

Value wrapIndices(const Value& indices, const Size& size) {
    Value wide = cast(indices, DType::Int64);
    const Tensor* known = wide.constant();
    if (known != nullptr && std::ranges::all_of(known->toInts(), [](int64_t index) { return index >= 0; }))
        return wide;
    return where(compare("lt", wide, 0), wide + wide.builder->number(size), wide);
}

Value flatPositions(const Sizes& shape, int64_t axis, const Value& index) {
    Builder& builder = *index.builder;
    const Sizes strides = rowMajorStrides(padToRank(shape, 1));
    const auto offsets = [&](const Value& steps, int64_t along) {
        return scaled(steps, builder.number(strides.at(along)));
    };
    Value places = offsets(cast(index, DType::Int64), axis);
    for (int64_t other = 0; other < index.rank(); ++other) {
        if (other != axis && index.shape[other] != 1)
            places = places + offsets(positionsAlong(builder, index.shape, other), other);
    }
    return places;
}

Value gatherAlong(const Value& x, int64_t axis, const Value& index) {
    return take(flatten(x), 0, flatPositions(x.shape, axis, index));
}

Value nonzero(const Value& mask, const Size& count) {
    return mask.builder->call("aten.nonzero.default", {cast(mask, DType::Bool)}, DType::Int64,
                              {count, mask.rank()});
}

Value runningCount(const Value& mask) {
    return cumulativeSum(cast(flatten(cast(mask, DType::Bool)), DType::Int64), 0);
}

Value firstTruePositions(const Value& mask, const Size& count) {
    const Value rank = runningCount(mask);
    // All that are not wanted land in place 0, which is cut off.
    const Size places = larger(count, mask.count()) + 1;
    const Value targets = where(flatten(mask), rank, 0);
    return slice(sumAt(positions(*mask.builder, mask.count()), 0, targets, places), 0, 1, count);
}

} // namespace fxsleuth::builtin::aten

#include "core/builtin/tfl/tfl.h"

#include <algorithm>

namespace fxsleuth::builtin::tfl {

Value transpose(const Value& x, const Shape& order) {
    const Sizes shape = permuted(x.shape, order);
    if (const Tensor* data = x.constant()) {
        return x.builder->constant(
            Tensor(x.dtype, shape, permuted(data->strides(), order), data->offset(), data->storage()),
            x.builder->weightBehind(x.name));
    }
    Shape longAxes;
    std::ranges::copy_if(order, std::back_inserter(longAxes),
                         [&](int64_t axis) { return x.shape[axis] != 1; });
    if (std::ranges::is_sorted(longAxes))
        return reshape(x, shape);
    return op("TRANSPOSE", x, {integers(*x.builder, order)}, x.dtype, shape);
}

Value broadcast(const Value& x, const Sizes& shape) {
    if (x.count() == product(shape))
        return reshape(x, shape);
    return op("BROADCAST_TO", x, {integers(*x.builder, shape)}, x.dtype, shape);
}

Value slice(const Value& x, const Sizes& start, const Sizes& shape) {
    if (shape == x.shape)
        return x;
    return op("SLICE", x, {integers(*x.builder, start), integers(*x.builder, shape)}, x.dtype, shape);
}

Value pad(const Value& x, const Sizes& before, const Sizes& after, const Argument& number) {
    Sizes shape = x.shape;
    Sizes amounts;
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        shape[axis] += before.at(axis) + after.at(axis);
        amounts.push_back(before[axis]);
        amounts.push_back(after[axis]);
    }
    if (shape == x.shape)
        return x;
    const Value wide = widen(x);
    ArgumentList operands{reshape(integers(*x.builder, amounts), {x.rank(), 2})};
    const bool padsWithZero = number.toDouble() == 0;
    if (!padsWithZero)
        operands.emplace_back(widen(x.builder->scalar(number, x.dtype)));
    return cast(op(padsWithZero ? "PAD" : "PADV2", wide, operands, wide.dtype, shape), x.dtype);
}

} // namespace fxsleuth::builtin::tfl

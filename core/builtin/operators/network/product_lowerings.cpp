#include "core/builtin/operators/network/tables.h"
#include "core/builtin/tfl/tfl.h"

namespace fxsleuth::builtin {
namespace {

/// LiteRT has matrix products only for quantised integers, so this one forms every term.
Value multiplyIntegers(const Value& x, const Value& y, const Sizes& shape) {
    const Value left = tfl::reshape(tfl::widen(x), joinShapes({x.shape, {1}}));
    const Value right = tfl::reshape(
        tfl::widen(y), joinShapes({subShape(y.shape, 0, y.rank() - 2), {1, y.size(-2), y.size(-1)}}));
    const Value terms = tfl::elementwise("MUL", {left, right}, left.dtype);
    const Size rows = product(subShape(terms.shape, 0, terms.rank() - 2));
    const Value sums = tfl::op("SUM", tfl::reshape(terms, {rows, y.size(-2), y.size(-1)}),
                               {tfl::integers(*x.builder, {1})}, terms.dtype, {rows, y.size(-1)});
    return tfl::cast(tfl::reshape(sums, shape), x.dtype);
}

/// Gives the operand one axis for all of the result's batch axes.
Value withOneBatchAxis(const Value& x, const Sizes& batch) {
    const Sizes matrix{x.size(-2), x.size(-1)};
    if (x.count() == product(matrix))
        return tfl::reshape(x, padToRank(matrix, 3));
    return tfl::reshape(tfl::broadcast(x, joinShapes({batch, matrix})),
                        joinShapes({{product(batch)}, matrix}));
}

Value multiply(const Value& x, const Value& y, const Sizes& shape) {
    if (x.size(-1) == 0)
        return tfl::broadcast(x.builder->scalar(0, x.dtype), shape);
    if (isDiscrete(x.dtype))
        return multiplyIntegers(x, y, shape);
    const int64_t rank = std::ssize(shape);
    if (rank <= tfl::maxRank("BATCH_MATMUL"))
        return tfl::op("BATCH_MATMUL", tfl::reshape(x, padToRank(x.shape, rank)),
                       {tfl::reshape(y, padToRank(y.shape, rank))}, x.dtype, shape);
    const Sizes batch = subShape(shape, 0, rank - 2);
    return tfl::reshape(tfl::op("BATCH_MATMUL", withOneBatchAxis(x, batch), {withOneBatchAxis(y, batch)},
                                x.dtype, {product(batch), x.size(-2), y.size(-1)}),
                        shape);
}

Values linear(const Call& call) {
    const Value x = tfl::reshape(call.input(), padToRank(call.input().shape, 2));
    const Sizes shape = padToRank(call.shape(), 2);
    if (!isDiscrete(x.dtype) && x.size(-1) != 0)
        return tfl::reshape(tfl::op("FULLY_CONNECTED", x, {call["weight"], call["bias"]}, x.dtype, shape,
                                    {{"keep_num_dims", true}}),
                            call.shape());
    Value result = tfl::widen(multiply(x, tfl::transpose(call.tensor("weight"), {1, 0}), shape));
    if (call.has("bias"))
        result = tfl::elementwise("ADD", {result, tfl::widen(call.tensor("bias"))}, result.dtype);
    return tfl::cast(tfl::reshape(result, call.shape()), x.dtype);
}

} // namespace

std::vector<Lowering> productLowerings() {
    using C = const Call&;
    return {
        {"_softmax", [](C c) -> Values { return tfl::unary("SOFTMAX", c.input(), {{"beta", 1.0}}); }},
        {"linear", linear},
        {"matmul", [](C c) -> Values { return multiply(c.input(), c.tensor(1), c.shape()); }},
    };
}

} // namespace fxsleuth::builtin

#include "core/builtin/operators/math/tables.h"
#include "core/builtin/tfl/tfl.h"

namespace fxsleuth::builtin {
namespace {

/// Reduces one axis at a time, each between two that stand for all before and after it.
Value reduceManyAxes(std::string_view name, Value x, const Shape& axes) {
    Sizes shape = x.shape;
    for (const int64_t axis : axes) {
        const Sizes merged{product(subShape(shape, 0, axis)), shape[axis],
                           product(subShape(shape, axis + 1, std::ssize(shape)))};
        x = tfl::op(name, tfl::reshape(x, merged), {tfl::integers(*x.builder, {1})}, x.dtype,
                    withSize(merged, 1, 1), {{"keep_dims", true}});
        shape[axis] = 1;
    }
    return x;
}

Value reduce(std::string_view name, const Call& call) {
    const Value x = tfl::widen(call.input());
    const Shape axes =
        call["dim"].as<int64_t>() != nullptr ? Shape{call.integer("dim")} : call["dim"].toInts();
    if (x.rank() > tfl::maxRank(name))
        return tfl::cast(tfl::reshape(reduceManyAxes(name, x, axes), call.shape()), call.dtype());
    return tfl::cast(tfl::op(name, x, {tfl::integers(call.builder, axes)}, x.dtype, call.shape(),
                             {{"keep_dims", call["keepdim"]}}),
                     call.dtype());
}

Value findExtreme(std::string_view name, const Call& call) {
    return tfl::op(name, tfl::widen(call.input()), {tfl::integers(call.builder, {call.integer("dim")})},
                   DType::Int64, call.shape(), {{"output_type", std::string("INT64")}});
}

Values cumulativeSum(const Call& call) {
    const Value x = tfl::widen(call.input());
    return tfl::cast(tfl::op("CUMSUM", x, {call.builder.scalar(call["dim"], DType::Int32)}, x.dtype, x.shape),
                     call.dtype());
}

/// Integers in the order that torch sorts in: TOPK_V2 would not take NaN for the greatest number.
Value sortKeys(const Value& x, bool isDescending) {
    const auto apply = [](std::string_view name, const Value& first, const Value& second) {
        return tfl::elementwise(name, {first, second}, first.dtype);
    };
    if (isDiscrete(x.dtype))
        return isDescending ? x : apply("SUB", x.builder->scalar(-1, x.dtype), x);
    require(x.dtype == DType::Float32, "LiteRT's TOPK_V2 does not take {}", nameOf(x.dtype));
    // The bits of a magnitude rise with it, and all those above infinity's are NaN.
    constexpr int64_t kFirstNan = 0x7f80'0001;
    const Value bits = tfl::op("BITCAST", tfl::elementwise("ABS", {x}, x.dtype), {}, DType::Int32, x.shape);
    const Value magnitude = apply("MINIMUM", bits, x.builder->scalar(kFirstNan, DType::Int32));
    const Value negated = tfl::elementwise("NEG", {magnitude}, DType::Int32);
    const Value isNegative = tfl::elementwise("LESS", {x, x.builder->scalar(0, x.dtype)}, DType::Bool);
    return tfl::elementwise(
        "SELECT_V2", {isNegative, isDescending ? negated : magnitude, isDescending ? magnitude : negated},
        DType::Int32);
}

/// Along the last axis. Of equal elements, TOPK_V2 takes the earlier first.
Values order(const Call& call, bool isDescending) {
    const Value x = tfl::widen(call.input());
    const Value keys = sortKeys(x, isDescending);
    const Sizes shape = call.shape();
    const Value indices = tfl::op("TOPK_V2", keys, {tfl::number(call.builder, shape.back())},
                                  {{keys.dtype, shape}, {DType::Int32, shape}})
                              .back();
    const Value values = tfl::op("GATHER", x, {indices}, x.dtype, shape,
                                 {{"axis", x.rank() - 1}, {"batch_dims", x.rank() - 1}});
    return {tfl::cast(values, call.dtype()), tfl::cast(indices, DType::Int64)};
}

} // namespace

std::vector<Lowering> reductionLowerings() {
    using C = const Call&;
    using enum LayoutRole;
    return {
        {"_log_softmax",
         [](C c) -> Values {
             return tfl::cast(tfl::unary("LOG_SOFTMAX", tfl::widen(c.input())), c.dtype());
         }},
        {"amax", [](C c) -> Values { return reduce("REDUCE_MAX", c); }, AlongAxes},
        {"amin", [](C c) -> Values { return reduce("REDUCE_MIN", c); }, AlongAxes},
        {"argmax", [](C c) -> Values { return findExtreme("ARG_MAX", c); }},
        {"argmin", [](C c) -> Values { return findExtreme("ARG_MIN", c); }},
        {"cumsum", cumulativeSum, AlongAxes},
        {"mean.dim", [](C c) -> Values { return reduce("MEAN", c); }, AlongAxes},
        {"prod.dim_int", [](C c) -> Values { return reduce("REDUCE_PROD", c); }, AlongAxes},
        {"sort", [](C c) { return order(c, c["descending"].toBool()); }},
        {"sum.dim_IntList", [](C c) -> Values { return reduce("SUM", c); }, AlongAxes},
        {"topk", [](C c) { return order(c, c["largest"].toBool()); }},
    };
}

} // namespace fxsleuth::builtin

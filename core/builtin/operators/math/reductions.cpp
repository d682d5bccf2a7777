#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// `identity` is the result where there is nothing to combine.
Value reduceOr(const Argument& identity, std::string_view op, const Value& x, const Shape& axes,
               bool keepsAxes) {
    if (x.count() == 0)
        return full(*x.builder, reducedShape(x.shape, axes, keepsAxes), identity, x.dtype);
    return reduce(op, x, axes, keepsAxes);
}

/// Whether LiteRT's extreme meets a NaN depends on where it lies, but a sum always does.
Value passingNan(std::string_view op, const Value& x, const Shape& axes, bool keepsAxes) {
    Value extreme = reduce(op, x, axes, keepsAxes);
    if (isDiscrete(x.dtype) || countOver(x, axes) == 1)
        return extreme;
    // The second operand is NaN or cannot win. Adding it instead would lose infinities without XNNPACK.
    const Value total = sum(clamp(x, -1, 1), axes, keepsAxes);
    return op == "amax.default" ? binary("maximum.default", extreme, minimum(total, -kInfinity))
                                : binary("minimum.default", extreme, maximum(total, kInfinity));
}

/// `op` is "argmax" or "argmin".
Value firstPosition(std::string_view op, const Value& x, int64_t axis) {
    return x.builder->call(fmt::format("aten.{}.default", op), {x, axis}, DType::Int64,
                           reducedShape(x.shape, {axis}, false));
}

Value positionOf(std::string_view op, const Value& x, int64_t axis) {
    if (x.dtype == DType::Int64) { // LiteRT's kernel lacks it.
        const Value extreme = reduce(op == "argmax" ? "amax.default" : "amin.default", x, {axis}, true);
        return firstPosition("argmax", compare("eq", x, extreme), axis);
    }
    if (isDiscrete(x.dtype))
        return firstPosition(op, x, axis);
    const Value missing = isNan(x);
    return where(any(missing, {axis}, false), firstPosition("argmax", missing, axis),
                 firstPosition(op, x, axis));
}

Value position(std::string_view op, const Call& call, size_t result) {
    Value x = call.input();
    if (!call.has("dim") || x.rank() == 0)
        x = reshape(x, {x.count()});
    return reshape(positionOf(op, x, call.has("dim") ? x.axis(call.integer("dim")) : 0), call.shape(result));
}

using Reduction = Value (*)(const Value&, const Shape&, bool);

Value applied(Reduction reduction, const Call& call) {
    return reduction(promoted(call), reducedAxes(call), keepsAxes(call));
}

Values withPosition(Reduction reduction, std::string_view op, const Call& call) {
    Values results = applied(reduction, call);
    if (call.isUsed(1))
        results.push_back(position(op, call, 1));
    return results;
}

/// Unlike in other reductions, an empty list of dimensions means none of them.
Shape listedAxes(const Call& call) {
    const auto* list = call.has("dim") ? call["dim"].as<ArgumentList>() : nullptr;
    return list != nullptr && list->empty() ? Shape() : reducedAxes(call);
}

Values truth(Reduction reduction, const Call& call) {
    return cast(reduction(call.input(), listedAxes(call), keepsAxes(call)), call.dtype());
}

Values countNonzero(const Call& call) {
    return sum(cast(cast(call.input(), DType::Bool), DType::Int64), reducedAxes(call), false);
}

Values sumToSize(const Call& call) {
    const Value x = promoted(call);
    const Sizes target = padToRank(call.shape(), x.rank());
    Shape axes = firstIntegers(x.rank());
    std::erase_if(axes, [&](int64_t axis) { return target[axis] != 1; });
    return reshape(sum(x, axes, true), call.shape());
}

Value mean(const Value& x, const Shape& axes, bool keepsAxes) {
    return reduceOr(kNan, "mean.dim", x, axes, keepsAxes);
}

Value sumOfNumbers(const Call& call) {
    Value x = call.input();
    if (isFloating(x.dtype) && x.count() != 0)
        x = where(negation(isNan(x)), x, 0);
    return sum(cast(x, call.dtype()), reducedAxes(call), keepsAxes(call));
}

Values meanOfNumbers(const Call& call) {
    const Value isNumber = cast(negation(isNan(call.input())), DType::Int32);
    return sumOfNumbers(call) / sum(isNumber, reducedAxes(call), keepsAxes(call));
}

} // namespace

Value aten::sum(const Value& x, const Shape& axes, bool keepsAxes) {
    return reduceOr(0, "sum.dim_IntList", x, axes, keepsAxes);
}

Value aten::productOver(const Value& x, const Shape& axes, bool keepsAxes) {
    const Sizes shape = reducedShape(x.shape, axes, keepsAxes);
    if (x.count() == 0)
        return full(*x.builder, shape, 1, x.dtype);
    Value result = x;
    for (const int64_t axis : axes) {
        if (result.size(axis) != 1)
            result = x.builder->call("aten.prod.dim_int", {result, axis, true, x.dtype}, x.dtype,
                                     withSize(result.shape, axis, 1));
    }
    return reshape(result, shape);
}

Value aten::any(const Value& x, const Shape& axes, bool keepsAxes) {
    return reduceOr(false, "amax.default", cast(x, DType::Bool), axes, keepsAxes);
}

Value aten::all(const Value& x, const Shape& axes, bool keepsAxes) {
    return reduceOr(true, "amin.default", cast(x, DType::Bool), axes, keepsAxes);
}

Value aten::greatest(const Value& x, const Shape& axes, bool keepsAxes) {
    return passingNan("amax.default", x, axes, keepsAxes);
}

Value aten::least(const Value& x, const Shape& axes, bool keepsAxes) {
    return passingNan("amin.default", x, axes, keepsAxes);
}

Value aten::argMax(const Value& x, int64_t axis) {
    return positionOf("argmax", x, axis);
}

std::vector<Decomposition> reductionDecompositions() {
    using C = const Call&;
    return {
        {"sum sum.dim_IntList prims::sum", [](C c) -> Values { return applied(sum, c); }},
        {"mean mean.dim", [](C c) -> Values { return applied(mean, c); }},
        {"prod prod.dim_int prims::prod", [](C c) -> Values { return applied(productOver, c); }},
        {"nansum", [](C c) -> Values { return sumOfNumbers(c); }},
        {"sum_to_size", sumToSize},
        {"nanmean", meanOfNumbers},
        {"amax max prims::amax", [](C c) -> Values { return applied(greatest, c); }},
        {"amin min prims::amin", [](C c) -> Values { return applied(least, c); }},
        {"aminmax", [](C c) -> Values { return {applied(least, c), applied(greatest, c)}; }},
        {"max.dim", [](C c) { return withPosition(greatest, "argmax", c); }},
        {"min.dim", [](C c) { return withPosition(least, "argmin", c); }},
        {"argmax", [](C c) -> Values { return position("argmax", c, 0); }},
        {"argmin", [](C c) -> Values { return position("argmin", c, 0); }},
        {"any any.dim any.dims", [](C c) { return truth(any, c); }},
        {"all all.dim all.dims", [](C c) { return truth(all, c); }},
        {"count_nonzero count_nonzero.dim_IntList", countNonzero},
    };
}

} // namespace fxsleuth::builtin

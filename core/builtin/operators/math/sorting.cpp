#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/scans.h"
#include "core/builtin/operators/math/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// Adds a primitive that orders the last axis and keeps `count` of it. `options` follow the tensor.
Sorted ordered(const std::string& op, ArgumentList options, const Value& x, int64_t axis, const Size& count) {
    Builder& builder = *x.builder;
    if (x.size(axis) == 1)
        return {x, full(builder, x.shape, 0, DType::Int64)};
    const Value rows = transpose(x, axis, -1);
    const Sizes shape = withSize(rows.shape, rows.rank() - 1, count);
    options.insert(options.begin(), rows);
    const std::vector<std::string> results = builder.add(
        op, bindArguments(op, options), {tensorType(x.dtype, shape), tensorType(DType::Int64, shape)});
    return {transpose(builder.value(results[0]), axis, -1), transpose(builder.value(results[1]), axis, -1)};
}

int64_t axisOf(const Call& call) {
    return call.input().axis(call.has("dim") ? call.integer("dim") : 0);
}

Values resultsOf(const Sorted& sorted) {
    return {sorted.values, sorted.indices};
}

Sorted sortInput(const Call& call) {
    return sort(call.input(), axisOf(call), call.has("descending") && call["descending"].toBool());
}

Values topK(const Call& call) {
    const Size count = call.size("k");
    return resultsOf(ordered("aten.topk.default", {call.builder.number(count), -1, call["largest"]},
                             call.input(), axisOf(call), count));
}

/// One element of each row, in the shape of the call's results.
Values pick(const Call& call, const Sorted& sorted, int64_t axis, const Value& places) {
    const Value index = cast(places, DType::Int64);
    Values results = reshape(gatherAlong(sorted.values, axis, index), call.shape());
    if (call.node.results.size() > 1)
        results.push_back(reshape(gatherAlong(sorted.indices, axis, index), call.shape()));
    return results;
}

/// Without `dim`, or without axes, the whole tensor is one row.
Value rowsOf(const Call& call) {
    const Value x = call.input();
    return call.has("dim") && x.rank() > 0 ? x : reshape(x, {x.count()});
}

Values kthValue(const Call& call) {
    const int64_t axis = axisOf(call);
    Values results = resultsOf(sort(rowsOf(call), axis));
    for (Value& result : results)
        result = reshape(slice(result, axis, call.size("k") - 1, 1), call.shape());
    return results;
}

Values median(const Call& call, bool skipsNan) {
    const Value x = rowsOf(call);
    if (x.count() == 0 && isFloating(x.dtype))
        return call.builder.scalar(kNan, x.dtype);
    const int64_t axis = axisOf(call);
    const Value missing = isNan(x);
    const Value numbers = sum(cast(negation(missing), DType::Int32), {axis}, true);
    Value position = floorDivide(maximum(numbers - 1, 0), 2);
    if (!skipsNan) // The first NaN comes straight after the numbers.
        position = where(any(missing, {axis}, true), numbers, position);
    return pick(call, sort(x, axis), axis, position);
}

/// The end of the first of the longest runs of equal values.
Values mode(const Call& call) {
    const int64_t axis = axisOf(call);
    const Sorted sorted = sort(rowsOf(call), axis);
    const Value& values = sorted.values;
    const Value previous =
        values.size(axis) == 1
            ? values
            : concatenate({slice(values, axis, 0, 1), slice(values, axis, 0, values.size(axis) - 1)}, axis);
    const Value runs = positionsAlong(call.builder, values.shape, axis) -
                       latestFlagged(compare("ne", values, previous), axis);
    return pick(call, sorted, axis,
                reshape(argMax(cast(runs, DType::Int32), axis), withSize(values.shape, axis, 1)));
}

Values quantile(const Call& call, bool skipsNan) {
    const Value x = rowsOf(call);
    const int64_t axis = axisOf(call);
    const Value given = operand(call.builder, call["q"], x.dtype);
    const Value fractions = reshape(given, vectorShape(x.rank(), axis, given.count()));
    const Value missing = isNan(x);
    const Value last = maximum(sum(cast(negation(missing), DType::Int32), {axis}, true) - 1, 0);
    // Which elements are picked can depend on digits of the rank that only float64 has.
    const Value ranks = cast(last, DType::Float64) * fractions;
    const Value below = cast(ranks, DType::Int64);
    const Value weight = ranks - below;
    const Value values = sort(x, axis).values;
    const Value lower = gatherAlong(values, axis, below);
    const Value higher = gatherAlong(values, axis, below + compare("gt", weight, 0));

    const std::string& how = call["interpolation"].toString();
    Value result = how == "lower" ? lower : higher;
    if (how == "nearest") {
        const Value tieGoesUp = both(compare("eq", weight, 0.5), remainder(below, 2));
        result = where(either(compare("gt", weight, 0.5), tieGoesUp), higher, lower);
    } else if (how == "midpoint" || how == "linear") {
        result = lerp(lower, higher, how == "linear" ? Argument(weight) : Argument(0.5));
    }
    if (!skipsNan)
        result = where(all(negation(missing), {axis}, true), result, kNan);
    return reshape(moveAxis(result, axis, 0), call.shape());
}

} // namespace

Sorted aten::sort(const Value& x, int64_t axis, bool isDescending) {
    return ordered("aten.sort.default", {-1, isDescending}, x, axis, x.size(axis));
}

std::vector<Decomposition> sortingDecompositions() {
    using C = const Call&;
    return {
        {"sort sort.stable", [](C c) { return resultsOf(sortInput(c)); }},
        {"argsort argsort.stable", [](C c) -> Values { return sortInput(c).indices; }},
        {"msort", [](C c) -> Values { return sortInput(c).values; }},
        {"topk", topK},
        {"kthvalue", kthValue},
        {"median median.dim", [](C c) { return median(c, false); }},
        {"nanmedian nanmedian.dim", [](C c) { return median(c, true); }},
        {"mode", mode},
        {"quantile quantile.scalar", [](C c) { return quantile(c, false); }},
        {"nanquantile nanquantile.scalar", [](C c) { return quantile(c, true); }},
    };
}

} // namespace fxsleuth::builtin

#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"

#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// The variance or, with `takesRoot`, the standard deviation; and the mean, if the operator returns it.
Values dispersion(const Call& call, bool takesRoot) {
    const Value x = promoted(call);
    if (x.count() == 0)
        return Values(call.node.results.size(), full(call.builder, call.shape(), kNan, x.dtype));
    const Shape axes = reducedAxes(call);
    double correction = call.has("correction") ? call["correction"].toDouble() : 1;
    if (call.has("unbiased"))
        correction = call["unbiased"].toBool() ? 1 : 0;
    const Value mean = reduce("mean.dim", x, axes, true);
    const Value squares = power(x - mean, 2);
    Value variance = reduce(correction == 0 ? "mean.dim" : "sum.dim_IntList", squares, axes, keepsAxes(call));
    if (correction != 0) {
        const Value count = call.builder.scalar(call.builder.number(countOver(x, axes)), x.dtype);
        variance = variance / maximum(count - correction, 0);
    }
    Values results = takesRoot ? unary("sqrt", variance) : variance;
    if (call.node.results.size() > 1)
        results.push_back(reshape(mean, call.shape(1)));
    return results;
}

double orderOf(const Call& call) {
    return call.has("ord") ? call["ord"].toDouble() : call.has("p") ? call["p"].toDouble() : 2;
}

Values norm(const Call& call) {
    require(!isComplex(call.input().dtype), "complex numbers are not supported");
    return vectorNorm(promoted(call), orderOf(call), reducedAxes(call), keepsAxes(call));
}

Values distance(const Call& call) {
    const Value difference = promoted(call, 0) - promoted(call, 1);
    return vectorNorm(difference, orderOf(call), firstIntegers(difference.rank()), false);
}

Values limitNorms(const Call& call) {
    const Value x = call.input();
    Shape axes = firstIntegers(x.rank());
    std::erase(axes, x.axis(call.integer("dim")));
    const Value norms = vectorNorm(x, orderOf(call), axes, true);
    const double limit = call["maxnorm"].toDouble();
    return x * where(compare("gt", norms, limit), limit / (norms + 1e-7), 1);
}

Value softmaxAlong(const Value& x, int64_t dim) {
    constexpr int64_t kXnnpackMaxRank = 6;
    const Value moved = transpose(x, dim, -1);
    const Value rows =
        x.rank() > kXnnpackMaxRank ? reshape(moved, {x.count() / x.size(dim), x.size(dim)}) : moved;
    return transpose(reshape(softmax(rows), moved.shape), dim, -1);
}

/// A row that is all -inf gives zeros.
Values safeSoftmax(const Call& call) {
    const Value x = promoted(call);
    const Value isAttended = compare("ne", greatest(x, reducedAxes(call), true), -kInfinity);
    return where(isAttended, softmaxAlong(x, call.integer("dim")), 0);
}

Values softmaxGradient(const Call& call) {
    const Value output = call.tensor("output");
    const Value weighted = call.input() * output;
    return cast(weighted - output * sum(weighted, reducedAxes(call), true), call.dtype());
}

} // namespace

Value aten::vectorNorm(const Value& x, double order, const Shape& axes, bool keepsAxes) {
    if (x.count() == 0)
        return sum(x, axes, keepsAxes);
    if (order == 0)
        return sum(cast(compare("ne", x, 0), x.dtype), axes, keepsAxes);
    if (std::isinf(order))
        return (order > 0 ? greatest : least)(unary("abs", x), axes, keepsAxes);
    if (countOver(x, axes) == 1)
        return sum(unary("abs", x), axes, keepsAxes);
    const Value powers = power(std::fmod(order, 2) == 0 ? x : unary("abs", x), order);
    return power(sum(powers, axes, keepsAxes), 1 / order);
}

Value aten::logSumExp(const Value& x, const Shape& axes, bool keepsAxes) {
    if (x.count() == 0)
        return full(*x.builder, reducedShape(x.shape, axes, keepsAxes), -kInfinity, x.dtype);
    const Value top = greatest(x, axes, true);
    const Value finite = unary("log", sum(unary("exp", x - top), axes, true)) + top;
    return reshape(where(isInfinite(top), top, finite), reducedShape(x.shape, axes, keepsAxes));
}

Value aten::logSoftmax(const Value& x, int64_t axis) {
    const Value rows = transpose(reshape(x, padToRank(x.shape, 1)), axis, -1);
    const Value result =
        x.builder->call("aten._log_softmax.default", {rows, rows.rank() - 1, false}, x.dtype, rows.shape);
    return reshape(transpose(result, axis, -1), x.shape);
}

std::vector<Decomposition> statisticsDecompositions() {
    using C = const Call&;
    return {
        {"var var.dim var.correction var_mean var_mean.dim var_mean.correction prims::var",
         [](C c) { return dispersion(c, false); }},
        {"std std.dim std.correction std_mean std_mean.dim std_mean.correction",
         [](C c) { return dispersion(c, true); }},
        {"linalg_vector_norm norm.Scalar norm.ScalarOpt_dtype norm.ScalarOpt_dim norm.ScalarOpt_dim_dtype",
         norm},
        {"dist", distance},
        {"renorm", limitNorms},
        {"logsumexp special_logsumexp",
         [](C c) -> Values { return logSumExp(promoted(c), reducedAxes(c), keepsAxes(c)); }},
        {"softmax.int _softmax special_softmax",
         [](C c) -> Values { return softmaxAlong(promoted(c), c.integer("dim")); }},
        {"_safe_softmax", safeSoftmax},
        {"_softmax_backward_data", softmaxGradient},
        {"log_softmax.int _log_softmax special_log_softmax",
         [](C c) -> Values { return logSoftmax(promoted(c), c.input().axis(c.integer("dim"))); }},
    };
}

} // namespace fxsleuth::builtin

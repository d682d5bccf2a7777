#include "core/builtin/aten.h"
#include "core/builtin/operators/math/tables.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// Leaving the dimensions out, or giving none, means all of them.
Shape reducedAxes(const Call& call) {
    const Value x = call.input();
    Shape axes;
    if (call.has("dim"))
        axes = call["dim"].as<int64_t>() != nullptr ? Shape{call.integer("dim")} : call["dim"].toInts();
    if (axes.empty() || x.rank() == 0)
        return firstIntegers(x.rank());
    for (int64_t& axis : axes)
        axis = x.axis(axis);
    return axes;
}

bool keepsAxes(const Call& call) {
    return call.has("keepdim") && call["keepdim"].toBool();
}

Value reduction(std::string_view op, const Call& call) {
    return reduce(op, cast(call.input(), call.dtype()), reducedAxes(call), keepsAxes(call));
}

Value truth(std::string_view op, const Call& call) {
    const Value x = cast(call.input(), DType::Bool);
    // Unlike in other reductions, an empty list of dimensions means none of them.
    const bool reducesNothing = elementCount(call.shape()) == x.count();
    return cast(reducesNothing ? reshape(x, call.shape()) : reduce(op, x, reducedAxes(call), keepsAxes(call)),
                call.dtype());
}

/// `op` is "aten.argmax.default" or "aten.argmin.default".
Value positionOf(const std::string& op, const Call& call, size_t result) {
    Value x = call.input();
    if (!call.has("dim") || x.rank() == 0)
        x = reshape(x, {x.count()});
    const int64_t axis = call.has("dim") ? x.axis(call.integer("dim")) : 0;
    return reshape(call.builder.call(op, {x, axis}, DType::Int64, reducedShape(x.shape, {axis}, false)),
                   call.shape(result));
}

Values maximumAlong(const Call& call) {
    return {reduction("amax.default", call), positionOf("aten.argmax.default", call, 1)};
}

Values minimumAlong(const Call& call) {
    return {reduction("amin.default", call), positionOf("aten.argmin.default", call, 1)};
}

Values cumulativeSum(const Call& call) {
    const Value x = cast(call.input(), call.dtype());
    if (x.rank() == 0)
        return x;
    return call.builder.call("aten.cumsum.default", {x, x.axis(call.integer("dim"))}, x.dtype, x.shape);
}

Value variance(const Call& call) {
    const Value x = call.input();
    const Shape axes = reducedAxes(call);
    double correction = call.has("correction") ? call["correction"].toDouble() : 1;
    if (call.has("unbiased"))
        correction = call["unbiased"].toBool() ? 1 : 0;
    const Value centred = x - reduce("mean.dim", x, axes, true);
    const auto count = static_cast<double>(x.count()) / static_cast<double>(elementCount(call.shape()));
    return reduce("sum.dim_IntList", centred * centred, axes, keepsAxes(call)) /
           std::max(count - correction, 0.0);
}

Values vectorNorm(const Call& call) {
    const Value x = cast(call.input(), call.dtype());
    const double order = call["ord"].toDouble();
    require(order == 1 || order == 2, "only norms of order 1 and 2 are supported");
    const Value sum =
        reduce("sum.dim_IntList", order == 1 ? unary("abs", x) : x * x, reducedAxes(call), keepsAxes(call));
    return order == 1 ? sum : unary("sqrt", sum);
}

Values softmaxAlong(const Call& call) {
    const int64_t dim = call.integer("dim");
    return transpose(softmax(transpose(cast(call.input(), call.dtype()), dim, -1)), dim, -1);
}

Values logSoftmax(const Call& call) {
    const Value x = cast(call.input(), call.dtype());
    const Shape axes = reducedAxes(call);
    const Value shifted = x - reduce("amax.default", x, axes, true);
    return shifted - unary("log", reduce("sum.dim_IntList", unary("exp", shifted), axes, true));
}

} // namespace

std::vector<Decomposition> reductionDecompositions() {
    using C = const Call&;
    return {
        {"sum sum.dim_IntList", [](C c) -> Values { return reduction("sum.dim_IntList", c); }},
        {"mean mean.dim", [](C c) -> Values { return reduction("mean.dim", c); }},
        {"amax max", [](C c) -> Values { return reduction("amax.default", c); }},
        {"amin min", [](C c) -> Values { return reduction("amin.default", c); }},
        {"max.dim", maximumAlong},
        {"min.dim", minimumAlong},
        {"argmax argmin", [](C c) -> Values { return positionOf(c.node.op, c, 0); }},
        {"any any.dim any.dims", [](C c) -> Values { return truth("amax.default", c); }},
        {"all all.dim all.dims", [](C c) -> Values { return truth("amin.default", c); }},
        {"cumsum", cumulativeSum},
        {"var var.dim var.correction", [](C c) -> Values { return variance(c); }},
        {"std std.dim std.correction", [](C c) -> Values { return unary("sqrt", variance(c)); }},
        {"linalg_vector_norm", vectorNorm},
        {"softmax.int _softmax", softmaxAlong},
        {"log_softmax.int _log_softmax", logSoftmax},
    };
}

} // namespace fxsleuth::builtin

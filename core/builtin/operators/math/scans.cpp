#include "core/builtin/operators/math/scans.h"

#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

using Step = Value (*)(const Value& earlier, const Value& later);

/// Each round doubles how far back an element reaches, so the graph grows with the logarithm of the length.
Value scan(Value x, int64_t axis, Step combine) {
    const int64_t length = x.size(axis);
    for (int64_t reach = 1; reach < length; reach *= 2) {
        const Value earlier = slice(x, axis, 0, length - reach);
        const Value later = slice(x, axis, reach, length - reach);
        x = concatenate({slice(x, axis, 0, reach), combine(earlier, later)}, axis);
    }
    return x;
}

int64_t axisOf(const Call& call) {
    return call.input().axis(call.integer("dim"));
}

Value keepLarger(const Value& first, const Value& second) {
    return maximum(first, second);
}

Value keepSmaller(const Value& first, const Value& second) {
    return minimum(first, second);
}

Values runningExtreme(Step combine, const Call& call) {
    const Value x = call.input();
    const Value extremes = scan(x, axisOf(call), combine);
    if (x.rank() == 0)
        return {x, call.builder.scalar(0, DType::Int64)};
    return {extremes, latestFlagged(either(compare("eq", x, extremes), isNan(x)), axisOf(call))};
}

} // namespace

Value math::latestFlagged(const Value& flags, int64_t axis) {
    return scan(where(flags, positionsAlong(*flags.builder, flags.shape, axis), 0), axis, keepLarger);
}

Value aten::cumulativeSum(const Value& x, int64_t axis) {
    if (x.size(axis) == 1)
        return x;
    return x.builder->call("aten.cumsum.default", {x, axis, x.dtype}, x.dtype, x.shape);
}

Value aten::cumulativeProduct(const Value& x, int64_t axis) {
    return scan(x, axis, [](const Value& earlier, const Value& later) { return earlier * later; });
}

std::vector<Decomposition> scanDecompositions() {
    using C = const Call&;
    return {
        {"cumsum", [](C c) -> Values { return cumulativeSum(promoted(c), axisOf(c)); }},
        {"cumprod", [](C c) -> Values { return cumulativeProduct(promoted(c), axisOf(c)); }},
        {"cummax", [](C c) { return runningExtreme(keepLarger, c); }},
        {"cummin", [](C c) { return runningExtreme(keepSmaller, c); }},
        {"logcumsumexp _logcumsumexp", [](C c) -> Values { return scan(c.input(), axisOf(c), logAddExp); }},
    };
}

} // namespace fxsleuth::builtin

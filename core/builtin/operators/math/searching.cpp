#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// Bisects along the last axis, with torch's very steps, so NaN and rows out of order end alike too.
Value bisect(const Value& rows, const Value& values, bool takesRight) {
    Builder& builder = *rows.builder;
    const int64_t length = rows.size(-1);
    Value start = full(builder, values.shape, 0, DType::Int32);
    Value end = full(builder, values.shape, length, DType::Int32);
    for (uint64_t left = length; left > 0; left /= 2) {
        const Value middle = start + floorDivide(end - start, 2);
        const Value index = cast(minimum(middle, length - 1), DType::Int64);
        const Value met = rows.rank() == 1 ? take(rows, 0, index) : gatherAlong(rows, rows.rank() - 1, index);
        const Value liesBefore = compare(takesRight ? "gt" : "ge", met, values);
        start = where(liesBefore, start, minimum(middle + 1, end));
        end = where(liesBefore, middle, end);
    }
    return start;
}

Values search(const Call& call, std::string_view rowsName) {
    const DType dtype = commonType(call);
    Value rows = cast(call.tensor(rowsName), dtype);
    if (const std::optional<Value> sorter = call.optionalTensor("sorter"))
        rows = gatherAlong(rows, rows.rank() - 1, *sorter);
    const bool takesRight =
        call["right"].toBool() || (call.has("side") && call["side"].toString() == "right");
    return cast(bisect(rows, operand(call.builder, call["self"], dtype), takesRight), call.dtype());
}

Values isIn(const Call& call) {
    const DType dtype = commonType(call);
    const Value x = operand(call.builder, call.argument(0), dtype);
    const Value candidates = operand(call.builder, call.argument(1), dtype);
    const bool inverts = call["invert"].toBool();
    if (candidates.count() == 0)
        return full(call.builder, x.shape, inverts, DType::Bool);
    const Value found = any(compare("eq", unsqueeze(x, x.rank()), flatten(candidates)), {x.rank()}, false);
    return inverts ? negation(found) : found;
}

} // namespace

std::vector<Decomposition> searchingDecompositions() {
    using C = const Call&;
    return {
        {"searchsorted.Tensor searchsorted.Scalar", [](C c) { return search(c, "sorted_sequence"); }},
        {"bucketize.Tensor bucketize.Scalar", [](C c) { return search(c, "boundaries"); }},
        {"isin.Tensor_Tensor isin.Tensor_Scalar isin.Scalar_Tensor", isIn},
    };
}

} // namespace fxsleuth::builtin

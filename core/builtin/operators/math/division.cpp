#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// LiteRT has a remainder of int64, but no quotient. Each division in float32 finds 22 more bits of it.
Value floorDivideInt64(Value x, const Value& y) {
    const Value divisor = cast(y, DType::Float32);
    const auto takeEstimate = [&] {
        Value estimate = cast(cast(x, DType::Float32) / divisor, DType::Int64);
        x = x - estimate * y;
        return estimate;
    };
    const Value first = takeEstimate();
    const Value second = takeEstimate();
    const Value multiple = cast(x, DType::Float32) - remainder(x, y);
    return first + second + unary("round", multiple / divisor);
}

/// Where rounding a quotient down and rounding it towards zero differ, given either remainder.
Value roundsApart(const Value& x, const Value& y, const Value& rest) {
    return both(compare("ne", rest, 0), compare("ne", compare("lt", x, 0), compare("lt", y, 0)));
}

/// floor(x / y) would be wrong where the quotient rounds up to a whole number, as that of 1 and 0.1 does.
Value floorDivideReals(const Value& x, const Value& y) {
    const Value rest = truncatedRemainder(x, y);
    const Value quotient = unary("round", (x - rest) / y) - roundsApart(x, y, rest);
    return where(compare("eq", y, 0), x / y, quotient);
}

Value truncatedQuotient(const Value& x, const Value& y) {
    if (isFloating(x.dtype))
        return truncate(x / y);
    return floorDivide(x, y) + roundsApart(x, y, remainder(x, y));
}

Values divide(const Call& call) {
    const Value x = promoted(call, 0);
    const Value y = promoted(call, 1);
    if (!call.has("rounding_mode"))
        return isDiscrete(x.dtype) ? truncatedQuotient(x, y) : x / y;
    return call["rounding_mode"].toString() == "floor" ? floorDivide(x, y) : truncatedQuotient(x, y);
}

/// Zero is common among integers, and POW gives its infinity even without XNNPACK. It is too slow for reals.
Values reciprocal(const Call& call) {
    const Value x = promoted(call);
    return isDiscrete(call.input().dtype) ? binary("pow.Tensor_Tensor", x, -1) : 1 / x;
}

} // namespace

Value aten::floorDivide(const Value& x, const Argument& y) {
    const Value divisor = operand(*x.builder, y, x.dtype);
    if (isFloating(x.dtype))
        return floorDivideReals(x, divisor);
    return x.dtype == DType::Int64 ? floorDivideInt64(x, divisor)
                                   : binary("floor_divide.default", x, divisor);
}

Value aten::remainder(const Value& x, const Argument& y) {
    return binary("remainder.Tensor", x, y);
}

Value aten::truncatedRemainder(const Value& x, const Argument& y) {
    const Value divisor = operand(*x.builder, y, x.dtype);
    // Only between operands of one sign is the remainder of reals exact.
    if (isFloating(x.dtype))
        return timesSignOf(remainder(unary("abs", x), unary("abs", divisor)), x);
    const Value rest = remainder(x, divisor);
    return where(roundsApart(x, divisor, rest), rest - divisor, rest);
}

std::vector<Decomposition> divisionDecompositions() {
    using C = const Call&;
    return {
        {"div.Tensor div.Scalar div.Tensor_mode div.Scalar_mode true_divide.Tensor true_divide.Scalar "
         "divide.Tensor divide.Scalar divide.Tensor_mode divide.Scalar_mode prims::div",
         divide},
        {"reciprocal prims::reciprocal", reciprocal},
        {"floor_divide floor_divide.Scalar",
         [](C c) -> Values { return floorDivide(promoted(c), c.argument(1)); }},
        {"remainder.Tensor remainder.Scalar remainder.Scalar_Tensor prims::remainder",
         [](C c) -> Values { return remainder(promoted(c), c.argument(1)); }},
        {"fmod.Tensor fmod.Scalar prims::fmod",
         [](C c) -> Values { return truncatedRemainder(promoted(c), c.argument(1)); }},
    };
}

} // namespace fxsleuth::builtin

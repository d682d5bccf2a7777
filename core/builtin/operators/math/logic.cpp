#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

Values comparison(std::string_view op, const Call& call) {
    return compare(op, operand(call.builder, call.argument(0), commonType(call)), call.argument(1));
}

Value isFinite(const Value& x) {
    return isDiscrete(x.dtype) ? full(*x.builder, x.shape, true, DType::Bool)
                               : compare("lt", unary("abs", x), kInfinity);
}

Value equalsInfinity(const Value& x, double infinity) {
    return isDiscrete(x.dtype) ? full(*x.builder, x.shape, false, DType::Bool) : compare("eq", x, infinity);
}

Values isClose(const Call& call) {
    const Value x = call.tensor(0);
    const Value y = call.tensor(1);
    Value isSame = compare("eq", x, y);
    if (call["equal_nan"].toBool())
        isSame = either(isSame, both(isNan(x), isNan(y)));
    const DType real = isDiscrete(x.dtype) ? DType::Float32 : x.dtype;
    const Value error = unary("abs", cast(x, real) - y);
    const Value allowed = unary("abs", cast(y, real) * call["rtol"]) + call["atol"];
    return either(isSame, both(both(isFinite(x), isFinite(y)), compare("le", error, allowed)));
}

Values isReal(const Call& call) {
    require(!isComplex(call.input().dtype), "complex numbers are not supported");
    return full(call.builder, call.shape(), true, DType::Bool);
}

Values maskedFill(const Call& call) {
    return where(call.tensor("mask"), operand(call.builder, call["value"], call.dtype()), call.input());
}

} // namespace

Value aten::both(const Value& first, const Value& second) {
    return binary("logical_and.default", cast(first, DType::Bool), second);
}

Value aten::either(const Value& first, const Value& second) {
    return binary("logical_or.default", cast(first, DType::Bool), second);
}

Value aten::negation(const Value& x) {
    return unary("logical_not", cast(x, DType::Bool));
}

Value aten::isNan(const Value& x) {
    if (isDiscrete(x.dtype))
        return full(*x.builder, x.shape, false, DType::Bool);
    const Value single = cast(x, DType::Float32);
    return compare("ne", single, single);
}

Value aten::isInfinite(const Value& x) {
    return equalsInfinity(isDiscrete(x.dtype) ? x : unary("abs", x), kInfinity);
}

std::vector<Decomposition> logicDecompositions() {
    using C = const Call&;
    return {
        {"eq.Tensor eq.Scalar prims::eq", [](C c) { return comparison("eq", c); }},
        {"ne.Tensor ne.Scalar not_equal.Tensor not_equal.Scalar prims::ne",
         [](C c) { return comparison("ne", c); }},
        {"lt.Tensor lt.Scalar less.Tensor less.Scalar prims::lt", [](C c) { return comparison("lt", c); }},
        {"le.Tensor le.Scalar less_equal.Tensor less_equal.Scalar prims::le",
         [](C c) { return comparison("le", c); }},
        {"gt.Tensor gt.Scalar greater.Tensor greater.Scalar prims::gt",
         [](C c) { return comparison("gt", c); }},
        {"ge.Tensor ge.Scalar greater_equal.Tensor greater_equal.Scalar prims::ge",
         [](C c) { return comparison("ge", c); }},
        {"isclose", isClose},
        {"isnan", [](C c) -> Values { return isNan(c.input()); }},
        {"isinf", [](C c) -> Values { return isInfinite(c.input()); }},
        {"isposinf", [](C c) -> Values { return equalsInfinity(c.input(), kInfinity); }},
        {"isneginf", [](C c) -> Values { return equalsInfinity(c.input(), -kInfinity); }},
        {"isfinite prims::isfinite", [](C c) -> Values { return isFinite(c.input()); }},
        {"isreal", isReal},
        {"logical_and", [](C c) -> Values { return both(c.input(), c.tensor(1)); }},
        {"logical_or", [](C c) -> Values { return either(c.input(), c.tensor(1)); }},
        {"logical_xor", [](C c) -> Values { return compare("ne", promoted(c), c.argument(1)); }},
        {"logical_not", [](C c) -> Values { return negation(c.input()); }},
        {"where.self where.ScalarSelf where.ScalarOther where.Scalar prims::where",
         [](C c) -> Values { return where(c.input(), promoted(c, 1), c.argument(2)); }},
        {"masked_fill.Scalar masked_fill.Tensor", maskedFill},
    };
}

} // namespace fxsleuth::builtin

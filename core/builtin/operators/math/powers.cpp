#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// Up to here, multiplications are as accurate as POW, and XNNPACK takes them.
constexpr double kLargestMultipliedExponent = 8;

Value multiplyOut(const Value& x, int64_t exponent) {
    if (exponent == 1)
        return x;
    return exponent % 2 == 0 ? multiplyOut(x * x, exponent / 2) : multiplyOut(x, exponent - 1) * x;
}

/// LiteRT's POW lacks int64 and fails on a negative exponent, so this squares once for each bit.
Value integerPower(const Value& x, const Value& exponent) {
    const auto hasBit = [&](size_t bit) { return binary("bitwise_and.Tensor", exponent, int64_t{1} << bit); };
    const Value lowest = where(hasBit(0), x, 1);
    Value result = lowest;
    Value square = x;
    const size_t bits = 8 * sizeOf(x.dtype) - (infoOf(x.dtype).kind == NumberKind::Signed ? 1 : 0);
    for (size_t bit = 1; bit < bits; ++bit) {
        square = square * square;
        result = result * where(hasBit(bit), square, 1);
    }
    return where(compare("lt", exponent, 0), where(compare("eq", unary("abs", x), 1), lowest, 0), result);
}

/// Whether the operators that made it rule out a value below zero, or with `isStrict`, zero too.
bool isSurelyPositive(const Value& x, bool isStrict, int depth = 8) {
    if (const std::optional<double> number = knownNumber(*x.builder, x))
        return *number >= (isStrict ? std::numeric_limits<float>::min() : 0);
    const Node* node = x.builder->producerOf(x.name);
    if (node == nullptr || depth == 0 || !isFloating(x.dtype))
        return false;
    const auto isOneOf = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, shortOperatorName(node->op)) > 0;
    };
    const auto holdsFor = [&](size_t position, bool strictly) {
        return isSurelyPositive(x.builder->value(node->arguments.at(position).value.toValueName()), strictly,
                                depth - 1);
    };
    if (!node->op.starts_with("aten."))
        return false;
    if (isOneOf({"add"}))
        return holdsFor(0, false) && holdsFor(1, isStrict);
    if (isStrict)
        return false;
    if (isOneOf({"mul"}) && node->argument("self").toValueName() == node->argument("other").toValueName())
        return true;
    if (isOneOf({"mul", "div"}))
        return holdsFor(0, false) && holdsFor(1, false);
    return isOneOf({"sum", "mean", "reshape", "_to_copy"}) && holdsFor(0, false);
}

/// XNNPACK's RSQRT of zero is NaN. The norms of transformers cannot meet zero, and keep that one operator.
Value reciprocalRoot(const Value& x) {
    return isSurelyPositive(x, true) ? unary("rsqrt", x) : 1 / unary("sqrt", x);
}

Values hypotenuse(const Call& call) {
    const Value x = unary("abs", promoted(call, 0));
    const Value y = unary("abs", promoted(call, 1));
    const Value longer = maximum(x, y);
    // The squares themselves could overflow.
    const Value ratio = binary("minimum.default", x, y) / where(compare("gt", longer, 0), longer, 1);
    const Value stretch = unary("sqrt", ratio * ratio + 1);
    const Value overflows = compare("gt", longer * 0.5 * stretch, std::numeric_limits<float>::max() / 2.0);
    return where(negation(either(overflows, either(isInfinite(x), isInfinite(y)))), longer * stretch,
                 kInfinity);
}

Values timesPowerOfTwo(const Call& call) {
    const Value two = call.builder.scalar(2, call.dtype());
    const Value x = promoted(call, 0);
    const Value exponent = promoted(call, 1);
    if (isFloating(call.tensor(1).dtype))
        return x * power(two, exponent);
    // The power alone could overflow where the product does not.
    const Value bounded = clamp(exponent, -300, 300);
    const Value third = unary("round", bounded / 3);
    const Value factor = power(two, third);
    return x * factor * factor * power(two, bounded - third * 2);
}

} // namespace

Value aten::power(const Value& x, const Argument& exponent) {
    const Value other = operand(*x.builder, exponent, x.dtype);
    const double number = other.rank() == 0 ? knownNumber(*x.builder, other).value_or(kNan) : kNan;
    if (number == 0)
        return full(*x.builder, x.shape, 1, x.dtype);
    if (isDiscrete(x.dtype))
        return number > 0 ? multiplyOut(x, other.constant()->toInts().front()) : integerPower(x, other);
    if (number > 0 && number <= kLargestMultipliedExponent && number == std::floor(number))
        return multiplyOut(x, std::llround(number));
    if (number == -1 || number == -2)
        return 1 / multiplyOut(x, std::llround(-number));
    // Like torch, only for a Python number: the root of -inf is NaN, but its power is not.
    if (std::abs(number) == 0.5 && exponent.as<ValueRef>() == nullptr)
        return number > 0 ? unary("sqrt", x) : reciprocalRoot(x);
    return binary("pow.Tensor_Tensor", x, other);
}

std::vector<Decomposition> powerDecompositions() {
    using C = const Call&;
    return {
        {"pow.Tensor_Scalar pow.Tensor_Tensor pow.Scalar float_power.Tensor_Scalar float_power.Tensor_Tensor "
         "float_power.Scalar prims::pow",
         [](C c) -> Values { return power(promoted(c), c.argument(1)); }},
        {"square", [](C c) -> Values { return multiplyOut(promoted(c), 2); }},
        {"rsqrt prims::rsqrt", [](C c) -> Values { return reciprocalRoot(promoted(c)); }},
        {"exp2 special_exp2 prims::exp2",
         [](C c) -> Values { return power(c.builder.scalar(2, c.dtype()), c.input()); }},
        {"ldexp.Tensor", timesPowerOfTwo},
        {"hypot prims::hypot", hypotenuse},
    };
}

} // namespace fxsleuth::builtin

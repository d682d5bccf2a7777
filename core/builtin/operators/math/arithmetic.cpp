#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"

#include <cmath>
#include <numbers>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

Value timesAlpha(const Call& call, size_t position) {
    const Value x = promoted(call, position);
    return call.has("alpha") ? scaled(x, call["alpha"]) : x;
}

/// `op` is "maximum.default" or "minimum.default".
Value extreme(std::string_view op, const Value& x, const Argument& y) {
    const Value other = operand(*x.builder, y, x.dtype);
    const auto isBound = [&](const Value& value) {
        return !std::isnan(knownNumber(*x.builder, value).value_or(kNan));
    };
    Value plain = binary(op, x, other);
    if (isDiscrete(x.dtype) || isBound(x) || isBound(other))
        return plain;
    return where(isNan(x), x, where(isNan(other), other, plain));
}

Values extremeOfNumbers(std::string_view op, const Call& call) {
    const Value x = promoted(call, 0);
    const Value y = promoted(call, 1);
    const Value plain = binary(op, x, y);
    return isDiscrete(x.dtype) ? plain : where(isNan(x), y, where(isNan(y), x, plain));
}

Values limit(const Call& call) {
    Value x = promoted(call);
    const auto boundOf = [&](const char* name) {
        return call.has(name) && call[name].as<ValueRef>() == nullptr ? call[name].toDouble() : kNan;
    };
    if (x.dtype == DType::Float32 && boundOf("min") <= boundOf("max"))
        return clamp(x, boundOf("min"), boundOf("max"));
    if (call.has("min"))
        x = x.dtype == DType::Float32 && boundOf("min") == 0 ? unary("relu", x) : maximum(x, call["min"]);
    return call.has("max") ? minimum(x, call["max"]) : x;
}

Values sign(const Call& call) {
    const Value x = call.input();
    if (x.dtype == DType::Bool)
        return x;
    return cast(compare("gt", x, 0), x.dtype) - cast(compare("lt", x, 0), x.dtype);
}

Values roundToDecimals(const Call& call) {
    const int64_t decimals = call.integer("decimals");
    const Value x = call.input();
    if (decimals == 0)
        return unary("round", x);
    const double scale = std::pow(10.0, std::abs(decimals));
    return decimals > 0 ? unary("round", x * scale) / scale : unary("round", x / scale) * scale;
}

Values copySign(const Call& call) {
    const Value magnitude = unary("abs", promoted(call, 0));
    return where(signBit(promoted(call, 1)), -magnitude, magnitude);
}

double largestOf(DType dtype) {
    switch (dtype) {
    case DType::Float16: return 0x1.ffcp15;
    case DType::BFloat16: return 0x1.fep127;
    case DType::Float32: return std::numeric_limits<float>::max();
    default: return std::numeric_limits<double>::max();
    }
}

Values replaceSpecials(const Call& call) {
    const Value x = call.input();
    if (isDiscrete(x.dtype))
        return x;
    const auto replacement = [&](const char* name, double usual) {
        return operand(call.builder, call.has(name) ? call[name] : Argument(usual), x.dtype);
    };
    const double largest = largestOf(x.dtype);
    Value result = where(compare("gt", x, largest), replacement("posinf", largest), x);
    result = where(compare("lt", x, -largest), replacement("neginf", -largest), result);
    return where(isNan(x), replacement("nan", 0), result);
}

Values step(const Call& call) {
    const Value x = call.input();
    return where(compare("eq", x, 0), promoted(call, 1), compare("gt", x, 0));
}

Values angle(const Call& call) {
    const Value x = promoted(call);
    return where(isNan(x), x, cast(compare("lt", x, 0), x.dtype) * std::numbers::pi);
}

Values realPart(const Call& call) {
    require(!isComplex(call.input().dtype), "complex numbers are not supported");
    return call.input();
}

Values dropout(const Call& call) {
    require((call.has("train") && !call["train"].toBool()) || call["p"].toDouble() == 0,
            "it is random; export the model in eval mode");
    return call.input();
}

Values dropoutWithMask(const Call& call) {
    return {dropout(call).front(), full(call.builder, call.shape(), true, DType::Bool)};
}

} // namespace

Value operator-(const Value& x) {
    return unary("neg", x);
}

Value operator-(double number, const Value& x) {
    return x.builder->scalar(number, x.dtype) - x;
}

Value operator/(double number, const Value& x) {
    return x.builder->scalar(number, x.dtype) / x;
}

Value aten::maximum(const Value& x, const Argument& y) {
    return extreme("maximum.default", x, y);
}

Value aten::minimum(const Value& x, const Argument& y) {
    return extreme("minimum.default", x, y);
}

Value aten::truncate(const Value& x) {
    return isDiscrete(x.dtype) ? x : where(compare("lt", x, 0), unary("ceil", x), unary("floor", x));
}

Value aten::timesSignOf(const Value& x, const Value& sign) {
    return where(compare("lt", sign, 0), -x, x);
}

Value aten::lerp(const Value& start, const Value& end, const Argument& weight) {
    const Value fraction = operand(*start.builder, weight, start.dtype);
    const Value distance = cast(end, start.dtype) - start;
    // Going from the nearer end makes both ends exact.
    const auto fromStart = [&] { return start + distance * fraction; };
    const auto fromEnd = [&] { return distance * (fraction - 1) + end; };
    if (const std::optional<double> number = knownNumber(*start.builder, fraction))
        return std::abs(*number) < 0.5 ? fromStart() : fromEnd();
    return where(compare("lt", unary("abs", fraction), 0.5), fromStart(), fromEnd());
}

std::vector<Decomposition> arithmeticDecompositions() {
    using C = const Call&;
    constexpr double kDegree = std::numbers::pi / 180;
    return {
        {"_to_copy to.dtype to.dtype_layout to.device to.other type_as prims::convert_element_type",
         [](C c) -> Values { return promoted(c); }},
        {"real positive conj _conj conj_physical _conj_physical resolve_conj resolve_neg", realPart},
        {"add.Tensor add.Scalar prims::add", [](C c) -> Values { return promoted(c) + timesAlpha(c, 1); }},
        {"sub.Tensor sub.Scalar subtract.Tensor subtract.Scalar prims::sub",
         [](C c) -> Values { return promoted(c) - timesAlpha(c, 1); }},
        {"rsub.Tensor rsub.Scalar", [](C c) -> Values { return promoted(c, 1) - timesAlpha(c, 0); }},
        {"mul.Tensor mul.Scalar multiply.Tensor multiply.Scalar prims::mul",
         [](C c) -> Values { return promoted(c) * c.argument(1); }},
        {"addcmul",
         [](C c) -> Values { return promoted(c) + scaled(promoted(c, 1), c["value"]) * c.argument(2); }},
        {"addcdiv",
         [](C c) -> Values { return promoted(c) + scaled(promoted(c, 1), c["value"]) / c.argument(2); }},
        {"lerp.Scalar lerp.Tensor",
         [](C c) -> Values { return lerp(promoted(c), c.tensor(1), c.argument(2)); }},
        {"negative _neg_view prims::neg", [](C c) -> Values { return -c.input(); }},
        {"absolute prims::abs", [](C c) -> Values { return unary("abs", c.input()); }},
        {"deg2rad", [](C c) -> Values { return promoted(c) * kDegree; }},
        {"rad2deg", [](C c) -> Values { return promoted(c) * (1 / kDegree); }},
        {"maximum max.other prims::maximum",
         [](C c) -> Values { return maximum(promoted(c), c.argument(1)); }},
        {"minimum min.other prims::minimum",
         [](C c) -> Values { return minimum(promoted(c), c.argument(1)); }},
        {"fmax prims::fmax", [](C c) { return extremeOfNumbers("maximum.default", c); }},
        {"fmin prims::fmin", [](C c) { return extremeOfNumbers("minimum.default", c); }},
        {"clamp clamp.Tensor clip clip.Tensor clamp_min clamp_min.Tensor clamp_max clamp_max.Tensor", limit},
        {"sign sgn", sign},
        {"copysign.Tensor copysign.Scalar", copySign},
        {"heaviside", step},
        {"angle", angle},
        {"trunc fix prims::trunc", [](C c) -> Values { return truncate(c.input()); }},
        {"frac", [](C c) -> Values { return c.input() - truncate(c.input()); }},
        {"round.decimals special_round", roundToDecimals},
        {"nan_to_num", replaceSpecials},
        {"dropout feature_dropout alpha_dropout feature_alpha_dropout", dropout},
        {"native_dropout", dropoutWithMask},
    };
}

} // namespace fxsleuth::builtin

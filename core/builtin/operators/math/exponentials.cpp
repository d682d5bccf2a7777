#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/series.h"
#include "core/builtin/operators/math/tables.h"

#include <cmath>
#include <numbers>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// log(1 + x) from -0.5 to 1, where XNNPACK's LOG has only absolute accuracy. It is 2 atanh(x / (2 + x)).
Value log1pNearZero(const Value& x) {
    const Value shifted = x + 2;
    const Value ratio = x / shifted;
    const auto series = [](double square) { return 2 * std::atanh(std::sqrt(square)) / std::sqrt(square); };
    return x * (interpolant(ratio * ratio, 0, 1.0 / 9, 5, series) / shifted);
}

/// What log(1 + exp(x)) adds to max(x, 0).
Value softplusExcess(const Value& x) {
    return log1pNearZero(unary("exp", -unary("abs", x)));
}

Value logarithmTo(double base, const Value& x) {
    // Without XNNPACK, the division would make an infinity finite.
    const Value natural = unary("log", x);
    return where(isInfinite(natural), natural, natural / std::log(base));
}

/// x times the logarithm of y, which may be infinite where x is zero.
Value timesLogarithm(const Value& x, const Value& y, const Value& logarithm) {
    return where(either(compare("ne", x, 0), isNan(y)), x * logarithm, 0);
}

Values xlog1py(const Call& call) {
    const Value y = promoted(call, 1);
    return timesLogarithm(promoted(call, 0), y, log1p(y));
}

Values entropy(const Call& call) {
    const Value x = promoted(call);
    return where(negation(compare("lt", x, 0)), -xlogy(x, x), -kInfinity);
}

Values logit(const Call& call) {
    Value x = promoted(call);
    if (call.has("eps") && call["eps"].toDouble() >= 0) {
        const auto low = static_cast<float>(call["eps"].toDouble());
        const Value bound = call.builder.scalar(double{low}, x.dtype);
        x = where(compare("lt", x, bound), bound, minimum(x, double{1 - low}));
    }
    return unary("log", x / (1 - x));
}

/// To the base whose natural logarithm is `scale`.
Value logOfSum(const Value& x, const Value& y, double scale) {
    const Value top = maximum(x, y);
    const Value excess = scale == 1 ? softplusExcess(x - y) : softplusExcess((x - y) * scale) / scale;
    return where(isInfinite(top), top, top + excess);
}

} // namespace

Value aten::log1p(const Value& x) {
    return where(compare("lt", unary("abs", x - 0.25), 0.75), log1pNearZero(x), unary("log", x + 1));
}

Value aten::expm1(const Value& x) {
    // Unlike exp(x) - 1, this cancels nowhere. Halving must not take the smallest numbers to zero.
    return where(compare("lt", unary("abs", x), 1e-8), x, unary("tanh", x * 0.5) * (unary("exp", x) + 1));
}

Value aten::softplus(const Value& x) {
    return unary("relu", x) + softplusExcess(x);
}

Value aten::logSigmoid(const Value& x) {
    return minimum(x, 0) - softplusExcess(x);
}

Value aten::logAddExp(const Value& x, const Value& y) {
    return logOfSum(x, y, 1);
}

Value aten::xlogy(const Value& x, const Value& y) {
    return timesLogarithm(x, y, unary("log", cast(y, x.dtype)));
}

std::vector<Decomposition> exponentialDecompositions() {
    using C = const Call&;
    return {
        {"expm1 special_expm1 prims::expm1", [](C c) -> Values { return expm1(promoted(c)); }},
        {"log1p special_log1p prims::log1p", [](C c) -> Values { return log1p(promoted(c)); }},
        {"log2 prims::log2", [](C c) -> Values { return logarithmTo(2, promoted(c)); }},
        {"log10 prims::log10", [](C c) -> Values { return logarithmTo(10, promoted(c)); }},
        {"logaddexp", [](C c) -> Values { return logAddExp(promoted(c, 0), promoted(c, 1)); }},
        {"logaddexp2",
         [](C c) -> Values { return logOfSum(promoted(c, 0), promoted(c, 1), std::numbers::ln2); }},
        {"logit special_logit", logit},
        {"xlogy.Tensor xlogy.Scalar_Self xlogy.Scalar_Other special_xlogy special_xlogy.self_scalar "
         "special_xlogy.other_scalar",
         [](C c) -> Values { return xlogy(promoted(c, 0), promoted(c, 1)); }},
        {"special_xlog1py special_xlog1py.self_scalar special_xlog1py.other_scalar", xlog1py},
        {"special_entr", entropy},
    };
}

} // namespace fxsleuth::builtin

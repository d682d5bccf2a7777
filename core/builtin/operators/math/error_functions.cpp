#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/series.h"
#include "core/builtin/operators/math/tables.h"

#include <cmath>
#include <numbers>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;
using std::numbers::sqrt2;

/// tanh of an odd polynomial, which is a minimax fit for the relative error of erf, 1e-7, from 0 to 4.
/// It has no branch, so XNNPACK takes all of a GELU that is written out.
Value errorFunction(const Value& x) {
    const Value bounded = clamp(x, -4, 4);
    return unary("tanh", bounded * powerSeries(bounded * bounded,
                                               {1.12837927, 0.102769056, -1.9183015e-4, -6.19785286e-4,
                                                8.76375846e-5, -5.6685206e-6, 1.41854939e-7}));
}

/// exp(x²) erfc(x), at conversion time. Laplace's continued fraction takes over before either overflows.
double exactScaledTail(double x) {
    if (x < 10)
        return std::exp(x * x) * std::erfc(x);
    double denominator = x;
    for (int k = 20; k > 0; --k)
        denominator = x + k / (2 * denominator);
    return std::numbers::inv_sqrtpi / denominator;
}

/// exp(x²) erfc(x), for x that is not negative. It falls like 1 / x, and is smooth in terms of that.
Value scaledTail(const Value& x) {
    const Value inverse = 3 / (x + 3);
    return interpolant(inverse, 0, 1, 12, [](double t) { return exactScaledTail(3 / t - 3) / t; }) * inverse;
}

/// erfc(|x|).
Value tail(const Value& x) {
    return unary("exp", -(x * x)) * scaledTail(unary("abs", x));
}

Value complement(const Value& x) {
    const Value small = tail(x);
    return where(compare("lt", x, 0), 2 - small, small);
}

Value scaledComplement(const Value& x) {
    const Value small = scaledTail(unary("abs", x));
    return where(compare("lt", x, 0), unary("exp", x * x) * 2 - small, small);
}

Value logNormalDistribution(const Value& x) {
    const Value scaled = scaledTail(unary("abs", x) / sqrt2) * 0.5;
    const Value exponent = x * -0.5 * x;
    return where(compare("lt", x, 0), unary("log", scaled) + exponent,
                 log1p(-(unary("exp", exponent) * scaled)));
}

/// erfinv(x) / x at conversion time, in terms of w = -log(1 - x²).
double exactInverseRatio(double w) {
    const double x = std::sqrt(-std::expm1(-w));
    const double distanceFromOne = std::exp(-w) / (1 + x);
    double low = 0;
    double high = 12;
    for (int step = 0; step < 60; ++step) {
        const double middle = (low + high) / 2;
        (std::erfc(middle) > distanceFromOne ? low : high) = middle;
    }
    return low / x;
}

/// erfinv(x) times `scale`. `margin` is 1 - x², which the caller knows to more digits than x would give.
Value inverseErrorFunction(const Value& x, const Value& margin, double scale) {
    constexpr double kCentre = 5;
    constexpr double kSmallestMargin = 104;
    const Value w = -unary("log", margin);
    const Value central = interpolant(w, 0, kCentre, 10, exactInverseRatio);
    const Value outer =
        interpolant(unary("log", w), std::log(kCentre), std::log(kSmallestMargin), 13,
                    [](double t) { return exactInverseRatio(std::exp(t)) / std::exp(t / 2); });
    const Value finite = x * where(compare("lt", w, kCentre), central, outer * unary("sqrt", w));
    return withPoles(finite * scale, compare("eq", margin, 0), compare("lt", x, 0));
}

Values erfinv(const Call& call) {
    const Value x = singlePrecision(call);
    return inverseErrorFunction(x, (1 - x) * (x + 1), 1);
}

Values normalQuantile(const Call& call) {
    const Value p = singlePrecision(call);
    return inverseErrorFunction(p * 2 - 1, p * 4 * (1 - p), sqrt2);
}

} // namespace

std::vector<Decomposition> errorFunctionDecompositions() {
    using C = const Call&;
    return {
        {"erf special_erf prims::erf", [](C c) -> Values { return errorFunction(singlePrecision(c)); }},
        {"erfc special_erfc prims::erfc", [](C c) -> Values { return complement(singlePrecision(c)); }},
        {"special_erfcx prims::erfcx", [](C c) -> Values { return scaledComplement(singlePrecision(c)); }},
        {"erfinv special_erfinv prims::erf_inv", erfinv},
        {"special_ndtr", [](C c) -> Values { return complement(singlePrecision(c) / -sqrt2) * 0.5; }},
        {"special_log_ndtr", [](C c) -> Values { return logNormalDistribution(singlePrecision(c)); }},
        {"special_ndtri prims::ndtri", normalQuantile},
    };
}

} // namespace fxsleuth::builtin

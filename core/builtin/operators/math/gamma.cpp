#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/series.h"
#include "core/builtin/operators/math/tables.h"
#include "core/builtin/operators/math/trigonometry.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <array>
#include <cmath>
#include <numbers>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;
using std::numbers::pi;

/// From here on, the asymptotic series have all of float32's digits.
constexpr int kAsymptotic = 8;
/// B₂, B₄, …
constexpr std::array kBernoulli{1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30};

/// The sum of B₂ₖ weight(2k) / x²ᵏ⁻² over k = 1, 2, …
Value bernoulliSeries(const Value& inverse, const std::function<double(double)>& weight) {
    std::vector<double> coefficients;
    coefficients.reserve(kBernoulli.size());
    for (size_t k = 0; k < kBernoulli.size(); ++k)
        coefficients.push_back(kBernoulli.at(k) * weight(2 * static_cast<double>(k + 1)));
    return powerSeries(inverse * inverse, coefficients);
}

/// x + k for each k below kAsymptotic, along a new last axis: what a recurrence steps over.
Value steps(const Value& x) {
    return unsqueeze(x, x.rank()) + positions(*x.builder, kAsymptotic, x.dtype);
}

/// The distance to the nearest whole number, which is exact.
Value offsetFromWhole(const Value& x) {
    return x - unary("round", x);
}

Value logGammaOfPositive(const Value& x) {
    // Taking out the zeros at 1 and 2 keeps the digits near them. Below 1, Γ(x) is Γ(x + 1) / x.
    const Value isBelowOne = compare("lt", x, 1);
    const Value fromOne = where(isBelowOne, x, x - 1);
    const Value smooth = interpolant(unary("log", fromOne + 1), 0, std::log(kAsymptotic), 9, [](double t) {
        return std::log(std::tgamma(std::exp(t))) / (std::expm1(t) * (std::exp(t) - 2));
    });
    const Value moderate = fromOne * (fromOne - 1) * smooth;
    const Value inverse = 1 / x;
    const Value stirling = (x - 0.5) * (unary("log", x) - 1) + (std::log(2 * pi) - 1) / 2 +
                           inverse * bernoulliSeries(inverse, [](double n) { return 1 / (n * (n - 1)); });
    return where(isBelowOne, moderate - where(compare("gt", x, 0.5), log1p(x - 1), unary("log", x)),
                 where(compare("lt", x, kAsymptotic), moderate, stirling));
}

Value logGamma(const Value& x) {
    const Value size = unary("abs", x);
    const Value positive = logGammaOfPositive(size);
    const Value offset = unary("abs", offsetFromWhole(x));
    const Value reflected = -unary("log", offset * sineRatio(offset * pi)) - unary("log", size) - positive;
    const Value isPole = either(isInfinite(x), both(compare("le", x, 0), compare("eq", offset, 0)));
    return where(negation(isPole), where(compare("lt", x, 0), reflected, positive), kInfinity);
}

Values multivariateLogGamma(const Call& call) {
    const Value x = singlePrecision(call);
    const int64_t order = call.integer("p");
    const Value shifted = unsqueeze(x, x.rank()) - positions(call.builder, order, x.dtype) * 0.5;
    return sum(logGamma(shifted), {x.rank()}, false) +
           static_cast<double>(order * (order - 1)) * std::log(pi) / 4;
}

Value digamma(const Value& x) {
    const Value isReflected = compare("lt", x, 0);
    const Value positive = where(isReflected, 1 - x, x);
    const Value shifted = positive + kAsymptotic;
    const Value inverse = 1 / shifted;
    const Value series = bernoulliSeries(inverse, [](double n) { return 1 / n; });
    const Value plain = unary("log", shifted * 0.25) + std::log(4.0) - inverse * (inverse * series + 0.5) -
                        sum(1 / steps(positive), {x.rank()}, false);
    const Value offset = offsetFromWhole(x);
    const Value cotangent = unary("sin", (0.5 - unary("abs", offset)) * pi) / unary("sin", offset * pi);
    return where(isReflected, where(compare("ne", offset, 0), plain - cotangent * pi, kNan),
                 withPoles(plain, compare("eq", x, 0), negation(signBit(x))));
}

/// The sum of Γ(e) / (x + k)ᵉ over all k from 0 on, for x that is not negative, after Euler and Maclaurin.
Value hurwitzZeta(const Value& x, double exponent) {
    const Value shifted = x + kAsymptotic;
    const Value inverse = 1 / shifted;
    const Value series = bernoulliSeries(inverse, [&](double n) {
        return std::tgamma(exponent + n - 1) / (std::tgamma(exponent) * std::tgamma(n + 1));
    });
    // With the factor inside the powers, they do not underflow before the result does.
    const double root = std::pow(std::tgamma(exponent), 1 / exponent);
    const Value rest = power(shifted / root, 1 - exponent) * root;
    return sum(power(steps(x) / root, -exponent), {x.rank()}, false) +
           rest * (inverse * (inverse * series + 0.5) + 1 / (exponent - 1));
}

Values polygamma(const Call& call) {
    constexpr int64_t kHighestOrder = 8;
    const int64_t order = call.integer("n");
    require(order >= 0 && order <= kHighestOrder, "only orders up to {} are supported", kHighestOrder);
    const Value x = singlePrecision(call, 1);
    if (order == 0)
        return digamma(x);
    const auto exponent = static_cast<double>(order + 1);
    const double sign = order % 2 == 0 ? -1 : 1;
    // The terms below zero are a difference of two sums that start above it.
    const Value isNegative = compare("lt", x, 0);
    const Value above = hurwitzZeta(where(isNegative, x - unary("floor", x), x), exponent);
    const Value below = hurwitzZeta(unary("ceil", x) - x, exponent) - hurwitzZeta(1 - x, exponent);
    const Value isPole = both(compare("le", x, 0), compare("eq", offsetFromWhole(x), 0));
    return where(negation(isPole), where(isNegative, above + below * sign, above) * sign, sign * kInfinity);
}

} // namespace

std::vector<Decomposition> gammaDecompositions() {
    using C = const Call&;
    return {
        {"lgamma special_gammaln prims::lgamma", [](C c) -> Values { return logGamma(singlePrecision(c)); }},
        {"mvlgamma special_multigammaln", multivariateLogGamma},
        {"digamma special_digamma special_psi prims::digamma",
         [](C c) -> Values { return digamma(singlePrecision(c)); }},
        {"polygamma special_polygamma", polygamma},
    };
}

} // namespace fxsleuth::builtin

#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/series.h"
#include "core/builtin/operators/math/tables.h"

#include <cmath>
#include <numbers>

// The modified Bessel functions of order 0 and 1, and Airy's. Each is a polynomial near zero, and beyond that
// an exponential or a wave times a polynomial in 1 / x.
namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;
using std::numbers::pi;

/// The power series of I, with all the terms that count up to `limit`.
Value growingNearZero(const Value& x, int order, double limit) {
    std::vector<double> coefficients{order == 0 ? 1 : 0.5};
    double termAtLimit = 1;
    for (int k = 1; termAtLimit > 1e-7; ++k) {
        const double ratio = 0.25 / (k * (k + order));
        coefficients.push_back(coefficients.back() * ratio);
        termAtLimit *= ratio * limit * limit;
    }
    const Value series = powerSeries(x * x, coefficients);
    return order == 0 ? series : series * x;
}

/// 1 / sqrt(x), also for numbers that are too large for XNNPACK's SQRT.
Value inverseRoot(const Value& x) {
    return 0.5 / unary("sqrt", x * 0.25);
}

/// I(x), or with `isScaled`, exp(-|x|) I(x).
Values growing(const Call& call, int order, bool isScaled) {
    constexpr double kLimit = 8;
    const Value x = singlePrecision(call);
    const Value size = unary("abs", x);
    Value near = growingNearZero(size, order, kLimit);
    Value far = inverseRoot(size) * interpolant(1 / size, 0, 1 / kLimit, 5, [&](double t) {
                    const long double at = 1 / t;
                    return static_cast<double>(std::cyl_bessel_il(order, at) * std::exp(-at) * std::sqrt(at));
                });
    if (isScaled)
        near = near * unary("exp", -size);
    else
        far = far * unary("exp", size);
    const Value result = where(compare("le", size, kLimit), near, far);
    return order == 0 ? result : timesSignOf(result, x);
}

/// K(x), or with `isScaled`, exp(x) K(x).
Values decaying(const Call& call, int order, bool isScaled) {
    constexpr double kLimit = 1;
    const Value x = singlePrecision(call);
    const double sign = order == 0 ? -1 : 1;
    // Without its logarithm, and its pole for order 1, K is smooth in x².
    const Value smooth = interpolant(x * x, 0, kLimit * kLimit, 6, [&](double square) {
        const double at = std::sqrt(square);
        return (std::cyl_bessel_k(order, at) - sign * std::log(at) * std::cyl_bessel_i(order, at)) *
               std::pow(at, order);
    });
    Value near =
        (order == 0 ? smooth : smooth / x) + unary("log", x) * growingNearZero(x, order, kLimit) * sign;
    Value far = inverseRoot(x) * interpolant(1 / x, 0, 1 / kLimit, 10, [&](double t) {
                    const long double at = 1 / t;
                    return static_cast<double>(std::cyl_bessel_kl(order, at) * std::exp(at) * std::sqrt(at));
                });
    if (isScaled)
        near = near * unary("exp", x);
    else
        far = far * unary("exp", -x);
    return where(compare("ne", x, 0), where(compare("le", x, kLimit), near, far), kInfinity);
}

/// Ai(-z) is (P cos(ζ - π/4) + Q sin(ζ - π/4)) / z^¼, where ζ is ⅔ z^1.5. This gives P and Q.
std::pair<double, double> airyAmplitudes(double zeta) {
    const double scale = std::sqrt(zeta / 2);
    const double first = std::cyl_bessel_j(1.0 / 3, zeta) * scale;
    const double second = std::cyl_neumann(1.0 / 3, zeta) * scale;
    const double phase = zeta - 5 * pi / 12;
    return {first * std::cos(phase) + second * std::sin(phase),
            first * std::sin(phase) - second * std::cos(phase)};
}

/// The Taylor series at zero, from Ai'' = x Ai.
Value airyNearZero(const Value& x) {
    std::vector<double> even{1 / (std::cbrt(9.0) * std::tgamma(2.0 / 3))};
    std::vector<double> odd{-1 / (std::cbrt(3.0) * std::tgamma(1.0 / 3))};
    for (int n = 3; n <= 18; n += 3) {
        even.push_back(even.back() / (n * (n - 1)));
        odd.push_back(odd.back() / (n * (n + 1)));
    }
    const Value cube = power(x, 3);
    return powerSeries(cube, even) + x * powerSeries(cube, odd);
}

Values airy(const Call& call) {
    constexpr double kLimit = 1.5;
    const double reach = 1.5 / std::pow(kLimit, 1.5);
    const Value x = singlePrecision(call);
    const Value size = unary("abs", x);
    const Value zeta = power(size, 1.5) * (2.0 / 3);
    const auto fit = [&](const std::function<double(double)>& function) {
        return interpolant(1 / zeta, 0, reach, 14, [&](double t) { return function(1 / t); });
    };
    const Value fall = unary("exp", -zeta) * fit([](double at) {
                           return std::cyl_bessel_k(1.0 / 3, at) * std::exp(at) * std::sqrt(at / 2) / pi;
                       });
    const Value phase = zeta - pi / 4;
    const Value wave = unary("cos", phase) * fit([](double at) { return airyAmplitudes(at).first; }) +
                       unary("sin", phase) * fit([](double at) { return airyAmplitudes(at).second; });
    const Value far = where(compare("gt", x, 0), fall, wave) * power(size, -0.25);
    return where(compare("le", size, kLimit), airyNearZero(x), where(negation(isInfinite(x)), far, kNan));
}

} // namespace

std::vector<Decomposition> besselDecompositions() {
    using C = const Call&;
    return {
        {"i0 special_i0 special_modified_bessel_i0 prims::bessel_i0",
         [](C c) { return growing(c, 0, false); }},
        {"special_i1 special_modified_bessel_i1 prims::bessel_i1", [](C c) { return growing(c, 1, false); }},
        {"special_i0e prims::bessel_i0e", [](C c) { return growing(c, 0, true); }},
        {"special_i1e prims::bessel_i1e", [](C c) { return growing(c, 1, true); }},
        {"special_modified_bessel_k0", [](C c) { return decaying(c, 0, false); }},
        {"special_modified_bessel_k1", [](C c) { return decaying(c, 1, false); }},
        {"special_scaled_modified_bessel_k0", [](C c) { return decaying(c, 0, true); }},
        {"special_scaled_modified_bessel_k1", [](C c) { return decaying(c, 1, true); }},
        {"special_airy_ai", airy},
    };
}

} // namespace fxsleuth::builtin

#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"
#include "core/builtin/operators/math/trigonometry.h"

#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// How far a recurrence is unrolled. Above it, torch's Hermite polynomials are NaN.
constexpr double kHighestDegree = 128;

/// A polynomial of degree k + 1, from those of degree k and k - 1.
using Recurrence = std::function<Value(double k, const Value& last, const Value& before)>;

/// The polynomials up to that degree. The one of degree 0 is a scalar.
Values unroll(const Value& linear, double degree, const Recurrence& next) {
    Values terms{linear.builder->scalar(1, linear.dtype), linear};
    for (size_t k = 1; static_cast<double>(k) < degree; ++k)
        terms.push_back(next(static_cast<double>(k), terms[k], terms[k - 1]));
    return terms;
}

/// Nothing unless the degree is a constant that can be unrolled.
std::optional<Value> ofKnownDegree(const Call& call, const Value& linear, const Recurrence& next) {
    const double degree = std::trunc(knownNumber(call.builder, call["n"]).value_or(kNan));
    if (std::isnan(degree) || degree > kHighestDegree)
        return std::nullopt;
    if (degree <= 0)
        return full(call.builder, call.shape(), degree == 0 ? 1 : 0, linear.dtype);
    return expand(unroll(linear, degree, next).back(), call.shape());
}

Value requireKnownDegree(const Call& call, const Value& linear, const Recurrence& next) {
    std::optional<Value> result = ofKnownDegree(call, linear, next);
    if (!result)
        throw Error("its degree must be a constant of at most {}", kHighestDegree);
    return *result;
}

/// Chebyshev's U of any degree from -1 on: a ratio of sines within ±1, and of hyperbolic sines beyond.
Value secondKind(const Value& x, const Value& degree) {
    const Value size = unary("abs", x);
    const Value count = degree + 1;
    const Value angle = arcCosine(size);
    const Value inside = unary("sin", count * angle) / unary("sin", angle);
    const Value area = areaCosine(size);
    const Value outside = unary("exp", degree * area) * (expm1(count * area * -2) / expm1(area * -2));
    const Value value = where(compare("eq", size, 1), count, where(compare("lt", size, 1), inside, outside));
    return where(both(compare("lt", x, 0), remainder(degree, 2)), -value, value);
}

/// The four kinds differ only in their first degree, which is 2x + slope x + offset.
Values chebyshev(const Call& call, double slope, double offset) {
    Value x = singlePrecision(call);
    if (shortOperatorName(call.node.op).starts_with("special_shifted"))
        x = x * 2 - 1;
    const Value twice = x * 2;
    const Value extra = x * slope + offset;
    const auto next = [&](double, const Value& last, const Value& before) { return twice * last - before; };
    if (const std::optional<Value> result = ofKnownDegree(call, x * (2 + slope) + offset, next))
        return *result;
    const Value degree = truncate(promoted(call, 1));
    Value value = secondKind(x, degree);
    if (slope != 0 || offset != 0)
        value = value + extra * secondKind(x, degree - 1);
    return where(compare("gt", degree, 0), value, compare("eq", degree, 0));
}

Values hermite(const Call& call, double scale) {
    const Value x = singlePrecision(call) * scale;
    const auto next = [&](double k, const Value& last, const Value& before) {
        return x * last - before * (k * scale);
    };
    if (const std::optional<Value> result = ofKnownDegree(call, x, next))
        return *result;
    const Value degree = truncate(promoted(call, 1));
    Value result = where(compare("gt", degree, 0), call.builder.scalar(kNan, x.dtype), 0);
    int64_t k = 0;
    for (const Value& term : unroll(x, kHighestDegree, next))
        result = where(compare("eq", degree, k++), term, result);
    return result;
}

Values laguerre(const Call& call) {
    const Value linear = 1 - singlePrecision(call);
    return requireKnownDegree(call, linear, [&](double k, const Value& last, const Value& before) {
        return ((linear + 2 * k) * last - before * k) / (k + 1);
    });
}

Values legendre(const Call& call) {
    const Value x = singlePrecision(call);
    return requireKnownDegree(call, x, [&](double k, const Value& last, const Value& before) {
        return (x * (2 * k + 1) * last - before * k) / (k + 1);
    });
}

} // namespace

std::vector<Decomposition> orthogonalPolynomialDecompositions() {
    using C = const Call&;
    return {
        {"special_chebyshev_polynomial_t special_chebyshev_polynomial_t.n_scalar "
         "special_shifted_chebyshev_polynomial_t special_shifted_chebyshev_polynomial_t.n_scalar",
         [](C c) { return chebyshev(c, -1, 0); }},
        {"special_chebyshev_polynomial_u special_chebyshev_polynomial_u.n_scalar "
         "special_shifted_chebyshev_polynomial_u special_shifted_chebyshev_polynomial_u.n_scalar",
         [](C c) { return chebyshev(c, 0, 0); }},
        {"special_chebyshev_polynomial_v special_chebyshev_polynomial_v.n_scalar "
         "special_shifted_chebyshev_polynomial_v special_shifted_chebyshev_polynomial_v.n_scalar",
         [](C c) { return chebyshev(c, 0, -1); }},
        {"special_chebyshev_polynomial_w special_chebyshev_polynomial_w.n_scalar "
         "special_shifted_chebyshev_polynomial_w special_shifted_chebyshev_polynomial_w.n_scalar",
         [](C c) { return chebyshev(c, 0, 1); }},
        {"special_hermite_polynomial_h special_hermite_polynomial_h.n_scalar",
         [](C c) { return hermite(c, 2); }},
        {"special_hermite_polynomial_he special_hermite_polynomial_he.n_scalar",
         [](C c) { return hermite(c, 1); }},
        {"special_laguerre_polynomial_l special_laguerre_polynomial_l.n_scalar", laguerre},
        {"special_legendre_polynomial_p special_legendre_polynomial_p.n_scalar", legendre},
    };
}

} // namespace fxsleuth::builtin

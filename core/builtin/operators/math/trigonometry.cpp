#include "core/builtin/operators/math/trigonometry.h"

#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/series.h"
#include "core/builtin/operators/math/tables.h"

#include <cmath>
#include <numbers>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// From here on, 1 is lost beside x².
constexpr double kLarge = 1e4;

Value arcTangent(const Value& y, const Argument& x) {
    return binary("atan2.default", y, x);
}

/// sqrt(1 - x²), without cancelling near 1.
Value otherLeg(const Value& x) {
    return unary("sqrt", (1 - x) * (x + 1));
}

/// Near a pole, XNNPACK's cosine has too few digits, so the angle is first reduced to an eighth of a turn.
Value tangent(const Value& x) {
    constexpr double kQuarter = static_cast<float>(std::numbers::pi / 2);
    const Value angle = unary("abs", x);
    const Value rest = remainder(angle, kQuarter);
    const Value offset = rest - unary("round", rest / kQuarter) * kQuarter;
    const Value quarters = unary("round", (angle - offset) / kQuarter);
    const Value reduced = offset - quarters * (std::numbers::pi / 2 - kQuarter);
    const Value ratio = unary("sin", reduced) / unary("cos", reduced);
    return timesSignOf(where(remainder(quarters, 2), -1 / ratio, ratio), x);
}

Value hyperbolicCosine(const Value& x) {
    // exp(x) itself would overflow before the result does.
    const Value root = unary("exp", unary("abs", x) * 0.5);
    return root * 0.5 * root + 0.5 / (root * root);
}

/// log(2x), where 2x could overflow.
Value logOfDouble(const Value& x) {
    return unary("log", x * 0.25) + std::log(8.0);
}

Value areaSine(const Value& x) {
    const Value size = unary("abs", x);
    const Value square = x * x;
    const Value moderate = log1p(size + square / (unary("sqrt", square + 1) + 1));
    return timesSignOf(where(compare("gt", size, kLarge), logOfDouble(size), moderate), x);
}

Value areaTangent(const Value& x) {
    const Value size = unary("abs", x);
    const Value ratio = size * 2 / (1 - size);
    const Value finite = timesSignOf(where(compare("lt", size, 1), log1p(ratio) * 0.5, kNan), x);
    return withPoles(finite, compare("eq", size, 1), compare("lt", x, 0));
}

} // namespace

Value math::arcCosine(const Value& x) {
    return arcTangent(otherLeg(x), x);
}

Value math::areaCosine(const Value& x) {
    const Value excess = x - 1;
    return where(compare("gt", x, kLarge), logOfDouble(x),
                 log1p(excess + unary("sqrt", excess) * unary("sqrt", x + 1)));
}

Value math::sineRatio(const Value& x) {
    // Where XNNPACK's sine fails, for huge angles, the bound keeps the result as small as it should be.
    const Value sine = clamp(unary("sin", clamp(x, -1e9, 1e9)), -1, 1);
    return where(compare("ne", x, 0), sine / x, 1);
}

std::vector<Decomposition> trigonometryDecompositions() {
    using C = const Call&;
    return {
        {"tan prims::tan", [](C c) -> Values { return tangent(singlePrecision(c)); }},
        {"asin arcsin prims::asin",
         [](C c) -> Values { return arcTangent(promoted(c), otherLeg(promoted(c))); }},
        {"acos arccos prims::acos", [](C c) -> Values { return arcCosine(promoted(c)); }},
        {"atan arctan prims::atan", [](C c) -> Values { return arcTangent(promoted(c), 1); }},
        {"atan2 arctan2 prims::atan2", [](C c) -> Values { return arcTangent(promoted(c), c.argument(1)); }},
        {"sinh prims::sinh",
         [](C c) -> Values { return unary("tanh", promoted(c)) * hyperbolicCosine(promoted(c)); }},
        {"cosh prims::cosh", [](C c) -> Values { return hyperbolicCosine(promoted(c)); }},
        {"asinh arcsinh prims::asinh", [](C c) -> Values { return areaSine(promoted(c)); }},
        {"acosh arccosh prims::acosh", [](C c) -> Values { return areaCosine(promoted(c)); }},
        {"atanh arctanh prims::atanh", [](C c) -> Values { return areaTangent(promoted(c)); }},
        {"sinc special_sinc",
         [](C c) -> Values {
             const Value x = promoted(c);
             return where(negation(isInfinite(x)), sineRatio(x * std::numbers::pi), kNan);
         }},
        {"special_spherical_bessel_j0", [](C c) -> Values { return sineRatio(promoted(c)); }},
    };
}

} // namespace fxsleuth::builtin

#include "core/builtin/operators/math/series.h"

#include "core/builtin/operators/math/operands.h"

#include <cmath>
#include <numbers>

namespace fxsleuth::builtin::math {

Value powerSeries(const Value& x, const std::vector<double>& coefficients) {
    Value result = x * coefficients.back();
    for (size_t i = coefficients.size() - 2; i > 0; --i)
        result = (result + coefficients[i]) * x;
    return result + coefficients.front();
}

Value withPoles(const Value& value, const Value& isPole, const Value& isNegative) {
    const Value lowest = value.builder->scalar(-kInfinity, value.dtype);
    return aten::where(isPole, aten::where(isNegative, lowest, kInfinity), value);
}

Value interpolant(const Value& x, double low, double high, int terms,
                  const std::function<double(double)>& function) {
    const double middle = (low + high) / 2;
    std::vector<double> points(terms);
    std::vector<double> coefficients(terms);
    for (int i = 0; i < terms; ++i) {
        points[i] = (high - middle) * std::cos(std::numbers::pi * (i + 0.5) / terms);
        coefficients[i] = function(middle + points[i]);
    }
    // Newton's divided differences, and then his form multiplied out.
    for (int order = 1; order < terms; ++order) {
        for (int i = terms - 1; i >= order; --i)
            coefficients[i] = (coefficients[i] - coefficients[i - 1]) / (points[i] - points[i - order]);
    }
    for (int factor = terms - 2; factor >= 0; --factor) {
        for (int i = factor; i < terms - 1; ++i)
            coefficients[i] -= points[factor] * coefficients[i + 1];
    }
    // Powers of the distance from the middle cancel far less than those of x.
    return powerSeries(middle == 0 ? x : x - middle, coefficients);
}

} // namespace fxsleuth::builtin::math

#pragma once

#include "core/builtin/operators/math/primitives.h"

namespace fxsleuth::builtin::math {

/// Has two coefficients or more, from the constant one upwards.
Value powerSeries(const Value& x, const std::vector<double>& coefficients);

/// `value`, but an infinity at the poles. Without XNNPACK, arithmetic gives only the largest float there.
Value withPoles(const Value& value, const Value& isPole, const Value& isNegative);

/// A polynomial with so many terms that equals `function` at the Chebyshev points between `low` and `high`.
/// For a smooth function, that is close to the best fit. The ends themselves are never evaluated.
Value interpolant(const Value& x, double low, double high, int terms,
                  const std::function<double(double)>& function);

} // namespace fxsleuth::builtin::math

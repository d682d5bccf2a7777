#pragma once

#include "core/builtin/operators/math/primitives.h"

#include <limits>

/// Reads the arguments that many of this folder's operators share.
namespace fxsleuth::builtin::math {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// An argument in the type of the result, which is what torch computes in.
Value promoted(const Call& call, size_t position = 0);
/// Likewise, but declines float64: for rules whose constants have only float32's digits.
Value singlePrecision(const Call& call, size_t position = 0);
/// The type in which torch compares the first two arguments.
DType commonType(const Call& call);
/// The value of a number, or of a constant with one element.
std::optional<double> knownNumber(Builder& builder, const Argument& argument);

/// The axes that `dim` or `dims` names. Leaving them out, or giving none, means all.
Shape reducedAxes(const Call& call);
bool keepsAxes(const Call& call);
/// How many elements a reduction over the axes combines.
Size countOver(const Value& x, const Shape& axes);

} // namespace fxsleuth::builtin::math

#pragma once

#include "core/builtin/aten.h"

/// Arithmetic for the rules of every folder. As in aten.h, a second operand is cast to the type of the first,
/// and axes are not negative.
namespace fxsleuth::builtin {

Value operator-(const Value& x);
Value operator-(double number, const Value& x);
Value operator/(double number, const Value& x);

} // namespace fxsleuth::builtin

namespace fxsleuth::builtin::aten {

// Operands that are not boolean count as true unless they are zero.
Value both(const Value& first, const Value& second);
Value either(const Value& first, const Value& second);
Value negation(const Value& x);
Value isNan(const Value& x);
Value isInfinite(const Value& x);
/// Also true for -0.
Value signBit(const Value& x);
/// The same bits as another type.
Value reinterpret(const Value& x, DType dtype);

// Both pass NaN on, as torch does; the bare primitives do so only with a constant operand.
Value maximum(const Value& x, const Argument& y);
Value minimum(const Value& x, const Argument& y);
/// Rounds towards zero.
Value truncate(const Value& x);
/// Python's `//`, for every type.
Value floorDivide(const Value& x, const Argument& y);
/// Python's `%`.
Value remainder(const Value& x, const Argument& y);
/// C's `%` and `fmod`.
Value truncatedRemainder(const Value& x, const Argument& y);
/// `x`, negated where `sign` is below zero.
Value timesSignOf(const Value& x, const Value& sign);
Value lerp(const Value& start, const Value& end, const Argument& weight);
Value power(const Value& x, const Argument& exponent);

// Each is accurate near zero too.
Value log1p(const Value& x);
Value expm1(const Value& x);
/// log(1 + exp(x)).
Value softplus(const Value& x);
Value logSigmoid(const Value& x);
/// log(exp(x) + exp(y)).
Value logAddExp(const Value& x, const Value& y);
/// x log(y), and zero where x is.
Value xlogy(const Value& x, const Value& y);

// Reductions. No axes means no reduction.
Value sum(const Value& x, const Shape& axes, bool keepsAxes);
Value productOver(const Value& x, const Shape& axes, bool keepsAxes);
Value any(const Value& x, const Shape& axes, bool keepsAxes);
Value all(const Value& x, const Shape& axes, bool keepsAxes);
// Both pass NaN on, unlike the primitives amax and amin.
Value greatest(const Value& x, const Shape& axes, bool keepsAxes);
Value least(const Value& x, const Shape& axes, bool keepsAxes);
/// The first position of the maximum, or of a NaN, as int64. The axis goes.
Value argMax(const Value& x, int64_t axis);
/// Of any order, 0 and the infinities included.
Value vectorNorm(const Value& x, double order, const Shape& axes, bool keepsAxes);
Value logSumExp(const Value& x, const Shape& axes, bool keepsAxes);
Value logSoftmax(const Value& x, int64_t axis);
Value cumulativeSum(const Value& x, int64_t axis);
Value cumulativeProduct(const Value& x, int64_t axis);

struct Sorted {
    Value values;
    Value indices; ///< int64.
};
/// Stable. NaN counts as greater than every number.
Sorted sort(const Value& x, int64_t axis, bool isDescending = false);

} // namespace fxsleuth::builtin::aten

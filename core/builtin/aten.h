#pragma once

#include "core/builtin/rewrite.h"
#include "core/builtin/shapes.h"

/// The primitive ATen operators, in the form that lowerings expect: operands are tensors of one element
/// type, and axes are not negative. Each infers its result's type, and folds constants.
namespace fxsleuth::builtin::aten {

Value cast(const Value& x, DType dtype);
/// A tensor or a number, as a tensor of the given type.
Value operand(Builder& builder, const Argument& argument, DType dtype);
Value full(Builder& builder, const Sizes& shape, const Argument& number, DType dtype);
/// 0, 1, … count - 1, as int64.
Value range(Builder& builder, const Size& count);

/// `op` is the middle of the name: "exp" for aten.exp.default.
Value unary(std::string_view op, const Value& x);
/// `op` is the name with its overload: "add.Tensor". A number, or a tensor of another type, is cast to x's.
Value binary(std::string_view op, const Value& x, const Argument& y);
/// `op` is one of "eq", "ne", "lt", "le", "gt" and "ge".
Value compare(std::string_view op, const Value& x, const Argument& y);
Value where(const Value& condition, const Value& x, const Argument& y);
/// Adds no operator if the factor is the number 1.
Value scaled(const Value& x, const Argument& factor);
Value clamp(const Value& x, double low, double high);

Value reshape(const Value& x, const Sizes& shape);
/// Merges with a permutation that made x.
Value permute(const Value& x, Shape order);
Value transpose(const Value& x, int64_t first, int64_t second);
Value expand(const Value& x, const Sizes& shape);
/// `count` elements from `start` on, `step` apart.
Value slice(const Value& x, int64_t axis, const Size& start, const Size& count, int64_t step = 1);
Value concatenate(const Values& parts, int64_t axis);
/// Has one amount for each axis; a negative one crops.
Value pad(Value x, const Sizes& before, const Sizes& after, const Argument& number);
/// The axis gives way to the axes of `indices`, which are not negative.
Value take(const Value& x, int64_t axis, const Value& indices);

/// `op` is the name with its overload: "sum.dim_IntList", "mean.dim", "amax.default" or "amin.default".
Value reduce(std::string_view op, const Value& x, const Shape& axes, bool keepsAxes);
/// Over the last axis.
Value softmax(const Value& x);
/// Both operands have two axes or more.
Value matmul(const Value& x, const Value& y);
Value linear(const Value& x, const Value& weight, const std::optional<Value>& bias);

} // namespace fxsleuth::builtin::aten

namespace fxsleuth::builtin {

Value operator+(const Value& x, const Argument& y);
Value operator-(const Value& x, const Argument& y);
Value operator*(const Value& x, const Argument& y);
Value operator/(const Value& x, const Argument& y);

} // namespace fxsleuth::builtin

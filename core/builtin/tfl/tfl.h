#pragma once

#include "core/builtin/rewrite.h"
#include "core/builtin/shapes.h"

/// LiteRT's operators. Operands are arguments without a name; options have the names of the schema's fields.
namespace fxsleuth::builtin::tfl {

using Options = std::vector<std::pair<std::string, Argument>>;

/// Adds "tfl.NAME". Declines if LiteRT's kernel lacks the type or the rank.
Value op(std::string_view name, const Value& first, const ArgumentList& others, DType dtype,
         const Sizes& shape, const Options& options = {});
/// Likewise, for an operator with several results.
Values op(std::string_view name, const Value& first, const ArgumentList& others,
          const std::vector<std::pair<DType, Sizes>>& results, const Options& options = {});
/// Whether LiteRT's kernel has the type.
bool takes(std::string_view name, DType dtype);
int64_t maxRank(std::string_view name);
/// For an operator with one operand that keeps its type.
Value unary(std::string_view name, const Value& x, const Options& options = {});
/// Broadcasts the operands, and merges their axes if the kernel cannot take so many.
Value elementwise(std::string_view name, Values operands, DType dtype);

/// An int32 vector, as LiteRT takes for shapes and axes.
Value integers(Builder& builder, const Sizes& values);
/// An int32 scalar.
Value number(Builder& builder, const Size& size);
Value cast(const Value& x, DType dtype);
/// Booleans and narrow integers as int32, and narrow floats as float32, which have the kernels that they
/// lack.
Value widen(const Value& x);
/// Always adds an operator, unlike reshape.
Value copy(const Value& x, const Sizes& shape);
Value reshape(const Value& x, const Sizes& shape);
Value transpose(const Value& x, const Shape& order);
Value broadcast(const Value& x, const Sizes& shape);
Value slice(const Value& x, const Sizes& start, const Sizes& shape);
Value pad(const Value& x, const Sizes& before, const Sizes& after, const Argument& number);

} // namespace fxsleuth::builtin::tfl

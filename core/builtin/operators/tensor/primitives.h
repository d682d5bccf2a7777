#pragma once

#include "core/builtin/aten.h"

/// Movement and indexing, in terms of primitives. Axes and indices are not negative.
namespace fxsleuth::builtin::aten {

/// Like `range`, in any type. A long one is computed rather than stored.
Value positions(Builder& builder, const Size& count, DType dtype = DType::Int64);
/// The positions along one axis, with size 1 along the others.
Value positionsAlong(Builder& builder, const Sizes& shape, int64_t axis);
/// For each element of the shape, the sum of its coordinates times the strides.
Value stridedPositions(Builder& builder, const Sizes& shape, const Sizes& strides);
/// Makes a size that the data decide usable like any other, given a tensor that holds it.
void defineSize(const Value& count, const Size& size);
/// The positions below a count that is in a tensor. `size` is what the program calls that count.
Value positionsUpTo(const Value& count, const Size& size);
/// As a vector.
Value flatten(const Value& x);
/// With a new axis of size 1.
Value unsqueeze(const Value& x, int64_t axis);
Value moveAxis(const Value& x, int64_t from, int64_t to);
Value flip(const Value& x, int64_t axis);
/// Without the axis.
Value selectAt(const Value& x, int64_t axis, const Size& index);
/// Along a new axis.
Value stack(const Values& parts, int64_t axis);
/// Pads one axis.
Value padAlong(const Value& x, int64_t axis, const Size& before, const Size& after, const Argument& number);
/// Puts `step - 1` copies of the number after each element of the axis.
Value spread(const Value& x, int64_t axis, const Size& step, const Argument& number);
/// The axis gives way to two: the windows, which start `step` apart, and the elements of each.
Value windows(const Value& x, int64_t axis, const Size& size, int64_t step);
/// Booleans, with a new last axis.
Value oneHot(const Value& indices, const Size& classes);
/// Booleans, true where the column is the row plus `offset`.
Value diagonalMask(Builder& builder, const Size& rows, const Size& columns, const Size& offset = 0);
/// Of the last two axes, which give way to it.
Value diagonalOf(const Value& x, int64_t offset = 0);
/// The reverse: the last axis becomes the diagonal of a square of zeros.
Value embedDiagonal(const Value& x, int64_t offset = 0);

/// Counts negative indices from the end, and gives int64.
Value wrapIndices(const Value& indices, const Size& size);
/// The places in a row-major tensor of that shape which torch.gather would read.
Value flatPositions(const Sizes& shape, int64_t axis, const Value& index);
/// torch.gather.
Value gatherAlong(const Value& x, int64_t axis, const Value& index);

/// How a scatter treats the elements that meet in one place. Of several that replace, the last stays.
enum class Combine { Replace, Sum, Mean, Product, Maximum, Minimum };
Combine combinationNamed(const std::string& reduction);

/// Replaces the elements from `start` on, `step` apart.
Value overwrite(const Value& x, const Value& part, int64_t axis, const Size& start, int64_t step = 1);
/// torch.index_add into zeros, with `size` places along the axis. `index` is a vector.
Value sumAt(const Value& source, int64_t axis, const Value& index, const Size& size);
/// torch.index_copy, index_add and index_reduce. `source` has x's type and may need broadcasting.
Value updateAt(const Value& x, int64_t axis, const Value& index, const Value& source,
               Combine how = Combine::Replace, bool includesSelf = true);
/// Where the vector `mask` is true, puts the elements of `source` in turn, the last as often as needed.
Value replaceMasked(const Value& x, int64_t axis, const Value& mask, const Value& source);
/// torch.scatter and scatter_reduce. `source` is a scalar or has the shape of `index`.
Value scatterAlong(const Value& x, int64_t axis, const Value& index, const Value& source,
                   Combine how = Combine::Replace, bool includesSelf = true);

/// A row of coordinates for each true element. `count` is the symbol that the program has for their number.
Value nonzero(const Value& mask, const Size& count);
/// The flat positions of the first `count` true elements, and then zeros. No size depends on the data.
Value firstTruePositions(const Value& mask, const Size& count);
/// For each element of the flattened mask, how many up to and including it are true.
Value runningCount(const Value& mask);

} // namespace fxsleuth::builtin::aten

#pragma once

#include "core/builtin/size.h"

namespace fxsleuth::builtin {

/// Declines if the shapes do not broadcast.
Sizes broadcastShapes(const Sizes& first, const Sizes& second);
/// With ones in front, up to the rank.
Sizes padToRank(Sizes shape, size_t rank);
/// 0, 1, … count - 1.
Shape firstIntegers(int64_t count);
/// Item i of the result is `items[order[i]]`.
Sizes permuted(const Sizes& items, const Shape& order);
Shape inversePermutation(const Shape& order);
Sizes withSize(Sizes shape, int64_t axis, const Size& size);
/// Ones, but for `size` along the axis: how a vector broadcasts against a tensor of that rank.
Sizes vectorShape(size_t rank, int64_t axis, const Size& size);
/// The sizes of the axes from `begin` up to `end`.
Sizes subShape(const Sizes& shape, int64_t begin, int64_t end);
Sizes joinShapes(std::initializer_list<Sizes> parts);
/// The shape after a reduction over the axes.
Sizes reducedShape(const Sizes& shape, const Shape& axes, bool keepsAxes);
/// The strides of a row-major tensor.
Sizes rowMajorStrides(const Sizes& shape);

} // namespace fxsleuth::builtin

#pragma once

#include "core/tensor/tensor.h"

namespace fxsleuth::builtin {

/// Declines if the shapes do not broadcast.
Shape broadcastShapes(const Shape& first, const Shape& second);
/// With ones in front, up to the rank.
Shape padToRank(Shape shape, size_t rank);
/// 0, 1, … count - 1.
Shape firstIntegers(int64_t count);
/// Item i of the result is `items[order[i]]`.
Shape permuted(const Shape& items, const Shape& order);
Shape inversePermutation(const Shape& order);
Shape withSize(Shape shape, int64_t axis, int64_t size);
/// The sizes of the axes from `begin` up to `end`.
Shape subShape(const Shape& shape, int64_t begin, int64_t end);
Shape joinShapes(std::initializer_list<Shape> parts);
/// The shape after a reduction over the axes.
Shape reducedShape(const Shape& shape, const Shape& axes, bool keepsAxes);

} // namespace fxsleuth::builtin

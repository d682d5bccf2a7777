#pragma once

#include "core/builtin/shapes.h"

/// An order lists a tensor's axes as they lie in memory, outermost first: NHWC is {0, 2, 3, 1}.
namespace fxsleuth::builtin {

Shape channelsLastOrder(int64_t rank);
/// The order of the axes that are left without `axes`, numbered afresh.
Shape orderWithout(const Shape& order, const Shape& axes);
/// The order of an operand that has only the last `rank` axes, as in broadcasting.
Shape trailingOrder(const Shape& order, int64_t rank);
/// Leaves out the axes of size 1. Orders that then agree lay the elements out alike.
Shape essentialOrder(const Shape& order, const Sizes& shape);
/// The order in which a reshape's result has the same memory as its operand has in `order`. There is none if
/// the reshape merges axes that this order parts or swaps.
std::optional<Shape> orderAfterReshape(const Shape& order, const Sizes& from, const Sizes& to);

} // namespace fxsleuth::builtin

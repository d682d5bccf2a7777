#include "core/builtin/shapes.h"

#include "core/builtin/builder.h"

#include <algorithm>
#include <numeric>

namespace fxsleuth::builtin {

Shape broadcastShapes(const Shape& first, const Shape& second) {
    Shape result = padToRank(first, second.size());
    const Shape other = padToRank(second, result.size());
    for (size_t axis = 0; axis < result.size(); ++axis) {
        if (result[axis] == 1)
            result[axis] = other[axis];
        require(other[axis] == 1 || other[axis] == result[axis], "its operands do not broadcast");
    }
    return result;
}

Shape padToRank(Shape shape, size_t rank) {
    if (shape.size() < rank)
        shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
}

Shape firstIntegers(int64_t count) {
    Shape integers(count);
    std::iota(integers.begin(), integers.end(), 0);
    return integers;
}

Shape permuted(const Shape& items, const Shape& order) {
    require(items.size() == order.size(), "an operand has the wrong rank");
    Shape result;
    for (const int64_t index : order)
        result.push_back(items.at(index));
    return result;
}

Shape inversePermutation(const Shape& order) {
    Shape inverse(order.size());
    for (int64_t i = 0; i < std::ssize(order); ++i)
        inverse.at(order[i]) = i;
    return inverse;
}

Shape withSize(Shape shape, int64_t axis, int64_t size) {
    require(axis >= 0 && axis < std::ssize(shape), "a dimension is out of range");
    shape[axis] = size;
    return shape;
}

Shape subShape(const Shape& shape, int64_t begin, int64_t end) {
    require(0 <= begin && begin <= end && end <= std::ssize(shape), "an operand has the wrong rank");
    return {shape.begin() + begin, shape.begin() + end};
}

Shape joinShapes(std::initializer_list<Shape> parts) {
    Shape joined;
    for (const Shape& part : parts)
        std::ranges::copy(part, std::back_inserter(joined));
    return joined;
}

Shape reducedShape(const Shape& shape, const Shape& axes, bool keepsAxes) {
    Shape result;
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
        if (std::ranges::find(axes, axis) == axes.end())
            result.push_back(shape[axis]);
        else if (keepsAxes)
            result.push_back(1);
    }
    return result;
}

} // namespace fxsleuth::builtin

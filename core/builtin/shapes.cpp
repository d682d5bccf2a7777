#include "core/builtin/shapes.h"

#include "core/builtin/require.h"

#include <algorithm>
#include <numeric>

namespace fxsleuth::builtin {

Sizes broadcastShapes(const Sizes& first, const Sizes& second) {
    Sizes result = padToRank(first, second.size());
    const Sizes other = padToRank(second, result.size());
    for (size_t axis = 0; axis < result.size(); ++axis) {
        if (result[axis] == 1 || (!result[axis].isFixed() && other[axis].isFixed() && other[axis] != 1))
            result[axis] = other[axis];
        require(other[axis] == 1 || mayBeEqual(other[axis], result[axis]), "its operands do not broadcast");
    }
    return result;
}

Sizes padToRank(Sizes shape, size_t rank) {
    if (shape.size() < rank)
        shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
}

Shape firstIntegers(int64_t count) {
    Shape integers(count);
    std::iota(integers.begin(), integers.end(), 0);
    return integers;
}

Sizes permuted(const Sizes& items, const Shape& order) {
    require(items.size() == order.size(), "an operand has the wrong rank");
    Sizes result;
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

Sizes withSize(Sizes shape, int64_t axis, const Size& size) {
    require(axis >= 0 && axis < std::ssize(shape), "a dimension is out of range");
    shape[axis] = size;
    return shape;
}

Sizes vectorShape(size_t rank, int64_t axis, const Size& size) {
    return withSize(Sizes(rank, 1), axis, size);
}

Sizes subShape(const Sizes& shape, int64_t begin, int64_t end) {
    require(0 <= begin && begin <= end && end <= std::ssize(shape), "an operand has the wrong rank");
    return {shape.begin() + begin, shape.begin() + end};
}

Sizes joinShapes(std::initializer_list<Sizes> parts) {
    Sizes joined;
    for (const Sizes& part : parts)
        std::ranges::copy(part, std::back_inserter(joined));
    return joined;
}

Sizes reducedShape(const Sizes& shape, const Shape& axes, bool keepsAxes) {
    Sizes result;
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
        if (std::ranges::find(axes, axis) == axes.end())
            result.push_back(shape[axis]);
        else if (keepsAxes)
            result.push_back(1);
    }
    return result;
}

Sizes rowMajorStrides(const Sizes& shape) {
    Sizes strides(shape.size(), 1);
    for (size_t axis = shape.size(); axis-- > 1;)
        strides[axis - 1] = strides[axis] * shape[axis];
    return strides;
}

} // namespace fxsleuth::builtin

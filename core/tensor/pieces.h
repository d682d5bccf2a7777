#pragma once

#include "core/tensor/tensor.h"

#include <algorithm>

namespace fxsleuth {

/// The index of the element at that place in row-major order.
inline Shape indexAt(const Shape& shape, int64_t position) {
    Shape index(shape.size());
    for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
        index[axis] = position % shape[axis];
    return index;
}

/// A view of that shape, over the last axes, whose first element has that index.
inline Tensor viewAt(const Tensor& tensor, const Shape& index, const Shape& shape = {}) {
    int64_t offset = tensor.offset();
    for (size_t axis = 0; axis < index.size(); ++axis)
        offset += index[axis] * tensor.strides()[axis];
    return {tensor.dtype(), shape, Shape(tensor.strides().end() - shape.size(), tensor.strides().end()),
            offset, tensor.storage()};
}

/// For reading a tensor of any size in row-major order with little memory: a view of the next elements, given
/// how many came before. Tensors of one shape fall into the same pieces.
inline Tensor pieceAt(const Tensor& tensor, int64_t position, int64_t mostElements = 1 << 16) {
    const Shape& shape = tensor.shape();
    size_t axis = shape.size();
    int64_t inner = 1;
    while (axis > 0 && inner * shape[axis - 1] <= mostElements)
        inner *= shape[--axis];
    if (axis-- == 0)
        return tensor;
    const Shape index = indexAt(shape, position);
    Shape piece(shape.begin() + axis, shape.end());
    piece.front() = std::min(mostElements / inner, shape[axis] - index[axis]);
    return viewAt(tensor, index, piece);
}

} // namespace fxsleuth

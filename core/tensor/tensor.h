#pragma once

#include "core/support/buffer.h"
#include "core/tensor/dtype.h"

#include <variant>

namespace fxsleuth {

using Shape = std::vector<int64_t>;

/// Throws Error on a negative size or an overflow.
int64_t elementCount(const Shape& shape);
Shape contiguousStrides(const Shape& shape);
/// "[1, 3, 224, 224]".
std::string formatShape(const Shape& shape);

/// An immutable strided view of a storage, without LibTorch. Cheap to copy.
class Tensor {
public:
    /// An empty float32 vector.
    Tensor() = default;
    /// Both throw Error unless every element lies within the storage. Strides and offset count elements.
    Tensor(DType dtype, Shape shape, Shape strides, int64_t offset, Buffer storage);
    Tensor(DType dtype, const Shape& shape, Buffer storage);

    template <typename T>
    static Tensor of(const Shape& shape, std::vector<T> values) {
        return {dtypeOf<T>(), shape, Buffer::owning(std::move(values))};
    }

    DType dtype() const { return m_dtype; }
    const Shape& shape() const { return m_shape; }
    const Shape& strides() const { return m_strides; }
    int64_t offset() const { return m_offset; }
    const Buffer& storage() const { return m_storage; }
    int64_t count() const { return elementCount(m_shape); }
    size_t byteSize() const { return count() * sizeOf(m_dtype); }

    bool isContiguous() const;
    /// The same view, with its storage cut down to the part that it reaches.
    Tensor trimmed() const;
    /// Row-major, with a storage that holds exactly the elements. Copies only if it must.
    Tensor contiguous() const;

    /// The elements in row-major order. A complex element gives two doubles.
    std::vector<double> toDoubles() const;
    /// The elements of a boolean or integer tensor, in row-major order.
    std::vector<int64_t> toInts() const;

private:
    size_t reachedElements() const;

    DType m_dtype = DType::Float32;
    Shape m_shape{0};
    Shape m_strides{1};
    int64_t m_offset = 0;
    Buffer m_storage;
};

/// What an input, a node or an output holds at run time. std::monostate is Python's None.
using Datum = std::variant<std::monostate, bool, int64_t, double, std::string, Tensor>;

/// The tensors among `data`, in order.
std::vector<Tensor> tensorsIn(const std::vector<Datum>& data);

} // namespace fxsleuth

#include "minifier/shrink/tensor_edits.h"

#include "core/tensor/axis_order.h"
#include "core/tensor/encoding.h"
#include "core/tensor/pieces.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <optional>
#include <random>

namespace fxsleuth::minifier {
namespace {

constexpr int64_t kSampleSize = 1 << 16;
constexpr int64_t kMaxScannedElements = 1 << 24;

/// Visits each index of the shape, in row-major order.
template <typename Visit>
void forEachIndex(const Shape& shape, Visit visit) {
    Shape index(shape.size(), 0);
    for (int64_t left = elementCount(shape); left > 0; --left) {
        visit(index);
        for (size_t axis = shape.size(); axis-- > 0;) {
            if (++index[axis] < shape[axis])
                break;
            index[axis] = 0;
        }
    }
}

int64_t positionOf(const Shape& index, const Shape& strides, int64_t offset) {
    return std::inner_product(index.begin(), index.end(), strides.begin(), offset);
}

const std::byte* elementAt(const Tensor& tensor, const Shape& index) {
    return tensor.storage().data() +
           positionOf(index, tensor.strides(), tensor.offset()) * sizeOf(tensor.dtype());
}

/// The same view of a new storage. `source` gives the bytes of each element.
template <typename Source>
Tensor refilled(const Tensor& like, Source source) {
    const size_t size = sizeOf(like.dtype());
    std::vector<std::byte> storage(like.storage().size());
    forEachIndex(like.shape(), [&](const Shape& index) {
        std::memcpy(&storage[positionOf(index, like.strides(), like.offset()) * size], source(index), size);
    });
    return {like.dtype(), like.shape(), like.strides(), like.offset(), Buffer::owning(std::move(storage))};
}

Shape stridesLike(const Tensor& tensor, const Shape& shape) {
    if (tensor.isContiguous())
        return contiguousStrides(shape);
    Shape strides(shape.size(), 0);
    int64_t oldExtent = 1;
    int64_t extent = 1;
    for (const size_t axis : axesByStride(tensor.strides())) {
        const int64_t oldStride = tensor.strides()[axis];
        if (oldStride == 0)
            continue;
        strides[axis] = oldStride > oldExtent && shape[axis] > 1 ? extent + 1 : extent;
        if (shape[axis] > 1) {
            oldExtent = oldStride * tensor.shape()[axis];
            extent = strides[axis] * shape[axis];
        }
    }
    return strides;
}

std::optional<Shape> findExtreme(const Tensor& tensor) {
    if (!isFloating(tensor.dtype()) || tensor.count() == 0 || tensor.count() > kMaxScannedElements)
        return std::nullopt;
    const std::vector<double> values = tensor.toDoubles();
    const auto magnitude = [](double value) {
        return std::isnan(value) ? std::numeric_limits<double>::infinity() : std::abs(value);
    };
    return indexAt(tensor.shape(), std::ranges::max_element(values, {}, magnitude) - values.begin());
}

} // namespace

Tensor resampled(const Tensor& tensor, const Shape& shape, Sampling sampling) {
    if (shape == tensor.shape())
        return tensor;
    const Shape strides = stridesLike(tensor, shape);
    const auto extreme = sampling == Sampling::Extreme ? findExtreme(tensor) : std::nullopt;
    Shape last = shape;
    for (int64_t& size : last)
        size = std::max<int64_t>(size - 1, 0);
    const size_t size = sizeOf(tensor.dtype());
    std::vector<std::byte> storage((positionOf(last, strides, 0) + 1) * size);
    Shape source(shape.size());
    forEachIndex(shape, [&](const Shape& index) {
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            const int64_t old = tensor.shape()[axis];
            source[axis] = extreme ? std::min((*extreme)[axis], old - shape[axis]) + index[axis]
                                   : index[axis] * (old - 1) / std::max<int64_t>(last[axis], 1);
        }
        std::memcpy(&storage[positionOf(index, strides, 0) * size], elementAt(tensor, source), size);
    });
    return {tensor.dtype(), shape, strides, 0, Buffer::owning(std::move(storage))};
}

std::vector<double> sampleValues(const Tensor& tensor) {
    if (tensor.count() <= kSampleSize)
        return tensor.toDoubles();
    const size_t size = sizeOf(tensor.dtype());
    std::vector<std::byte> sample(kSampleSize * size);
    std::mt19937_64 random(1);
    for (int64_t i = 0; i < kSampleSize; ++i) {
        const auto ordinal = static_cast<int64_t>(random() % tensor.count());
        std::memcpy(&sample[i * size], elementAt(tensor, indexAt(tensor.shape(), ordinal)), size);
    }
    return Tensor(tensor.dtype(), {kSampleSize}, Buffer::owning(std::move(sample))).toDoubles();
}

Tensor withValues(const Tensor& like, const std::vector<double>& values) {
    const int64_t parts = std::ssize(values);
    const std::vector<std::byte> pool =
        encodeElements(like.dtype(), isComplex(like.dtype()) ? (parts + 1) / 2 : parts, Rounding::Nearest,
                       [&](int64_t i) { return i < parts ? values[i] : 0.0; });
    size_t next = 0;
    return refilled(like, [&](const Shape&) {
        const std::byte* element = &pool.at(next);
        next = (next + sizeOf(like.dtype())) % pool.size();
        return element;
    });
}

Tensor converted(const Tensor& tensor, DType dtype) {
    const size_t elements = tensor.storage().size() / sizeOf(tensor.dtype());
    const Buffer storage = Buffer::owning(std::vector<std::byte>(elements * sizeOf(dtype)));
    return withValues({dtype, tensor.shape(), tensor.strides(), tensor.offset(), storage},
                      tensor.toDoubles());
}

Tensor withoutHiddenValues(const Tensor& tensor) {
    if (tensor.isContiguous() && tensor.storage().size() == tensor.byteSize())
        return tensor;
    return refilled(tensor, [&](const Shape& index) { return elementAt(tensor, index); });
}

bool haveSameElements(const Tensor& a, const Tensor& b) {
    return a.dtype() == b.dtype() && a.shape() == b.shape() &&
           a.contiguous().storage().text() == b.contiguous().storage().text();
}

double roundToDigits(double value, int digits) {
    if (!std::isnormal(value))
        return value;
    const double scale = std::pow(10.0, digits - 1 - std::floor(std::log10(std::abs(value))));
    const double rounded = std::round(value * scale) / scale;
    return std::isfinite(rounded) ? rounded : value;
}

} // namespace fxsleuth::minifier

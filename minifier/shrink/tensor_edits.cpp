#include "minifier/shrink/tensor_edits.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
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

Shape indexOf(int64_t ordinal, const Shape& shape) {
    Shape index(shape.size());
    for (size_t axis = shape.size(); axis-- > 0; ordinal /= shape[axis])
        index[axis] = ordinal % shape[axis];
    return index;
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
    return indexOf(std::ranges::max_element(values, {}, magnitude) - values.begin(), tensor.shape());
}

/// Gives the bits of the nearest number of a real type.
class Encoder {
public:
    explicit Encoder(DType dtype) : m_dtype(dtype) {
        if (!isFloating(dtype) || sizeOf(dtype) > 2)
            return;
        for (uint32_t bits = 0; bits < 1U << (8 * sizeOf(dtype)); ++bits) {
            const double value = Tensor(dtype, {}, Buffer::owning(std::vector{bits})).toDoubles().front();
            if (std::isnan(value))
                m_nan = bits;
            else
                m_table.emplace(value, bits);
        }
    }

    uint64_t operator()(double value) const {
        if (m_dtype == DType::Float64)
            return std::bit_cast<uint64_t>(value);
        if (m_dtype == DType::Float32)
            return std::bit_cast<uint32_t>(static_cast<float>(value));
        if (m_dtype == DType::Bool)
            return value != 0 ? 1 : 0;
        if (m_table.empty())
            return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(value, -9e18, 9e18));
        if (std::isnan(value))
            return m_nan;
        auto nearest = m_table.lower_bound(value);
        if (nearest == m_table.end() ||
            (nearest != m_table.begin() && value - std::prev(nearest)->first < nearest->first - value))
            --nearest;
        return nearest->second;
    }

private:
    DType m_dtype;
    std::map<double, uint32_t> m_table;
    uint32_t m_nan = 0;
};

DType realPartOf(DType dtype) {
    switch (dtype) {
    case DType::Complex32: return DType::Float16;
    case DType::Complex64: return DType::Float32;
    case DType::Complex128: return DType::Float64;
    default: return dtype;
    }
}

std::vector<std::byte> encode(const std::vector<double>& values, DType dtype) {
    const Encoder encoder(dtype);
    const size_t size = sizeOf(dtype);
    std::vector<std::byte> bytes(values.size() * size);
    for (size_t i = 0; i < values.size(); ++i) {
        const uint64_t bits = encoder(values[i]);
        std::memcpy(&bytes[i * size], &bits, size);
    }
    return bytes;
}

} // namespace

std::vector<size_t> axesByStride(const Shape& strides) {
    std::vector<size_t> axes(strides.size());
    std::iota(axes.rbegin(), axes.rend(), 0);
    std::ranges::stable_sort(axes, {}, [&](size_t axis) { return strides[axis]; });
    return axes;
}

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
        std::memcpy(&sample[i * size], elementAt(tensor, indexOf(ordinal, tensor.shape())), size);
    }
    return Tensor(tensor.dtype(), {kSampleSize}, Buffer::owning(std::move(sample))).toDoubles();
}

Tensor withValues(const Tensor& like, const std::vector<double>& values) {
    std::vector<double> parts = values;
    if (isComplex(like.dtype()) && parts.size() % 2 != 0)
        parts.push_back(0);
    const std::vector<std::byte> pool = encode(parts, realPartOf(like.dtype()));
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

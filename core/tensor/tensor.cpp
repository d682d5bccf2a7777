#include "core/tensor/tensor.h"

#include "core/support/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace fxsleuth {
namespace {

// Leaves room to multiply by any element size.
constexpr int64_t kMaxElements = int64_t{1} << 56;

int64_t checkedProduct(int64_t a, int64_t b) {
    int64_t product = 0;
    if (a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) || product > kMaxElements)
        throw Error("a tensor has a negative or impossibly large size or stride");
    return product;
}

/// A binary floating-point format narrower than float32.
struct SmallFloat {
    enum class Special { Ieee, NanIfAllOnes, NanIfNegativeZero };

    int exponentBits;
    int mantissaBits;
    int bias;
    Special special;

    double operator()(unsigned bits) const {
        const unsigned mantissaMask = (1U << mantissaBits) - 1;
        const unsigned exponentMask = (1U << exponentBits) - 1;
        const unsigned mantissa = bits & mantissaMask;
        const unsigned exponent = (bits >> mantissaBits) & exponentMask;
        const double sign = (bits >> (mantissaBits + exponentBits)) != 0 ? -1 : 1;
        if (special == Special::Ieee && exponent == exponentMask)
            return mantissa == 0 ? sign * INFINITY : NAN;
        if (special == Special::NanIfAllOnes && exponent == exponentMask && mantissa == mantissaMask)
            return NAN;
        if (special == Special::NanIfNegativeZero && sign < 0 && exponent == 0 && mantissa == 0)
            return NAN;
        const unsigned significand = exponent == 0 ? mantissa : mantissa + mantissaMask + 1;
        return sign * std::ldexp(significand, static_cast<int>(std::max(exponent, 1U)) - bias - mantissaBits);
    }
};

template <typename Out, typename Stored, typename Decode = std::identity>
std::vector<Out> decodeAll(Bytes bytes, Decode decode = {}) {
    std::vector<Out> values(bytes.size() / sizeof(Stored));
    for (size_t i = 0; i < values.size(); ++i) {
        Stored stored; // Entries of a re-zipped archive are not aligned.
        std::memcpy(&stored, bytes.data() + i * sizeof(Stored), sizeof(Stored));
        values[i] = static_cast<Out>(decode(stored)); // NOLINT(bugprone-signed-char-misuse)
    }
    return values;
}

template <typename Out>
std::vector<Out> decodeDiscrete(DType dtype, Bytes bytes) {
    switch (dtype) {
    case DType::Bool: return decodeAll<Out, uint8_t>(bytes, [](uint8_t byte) { return byte != 0; });
    case DType::UInt8: return decodeAll<Out, uint8_t>(bytes);
    case DType::UInt16: return decodeAll<Out, uint16_t>(bytes);
    case DType::UInt32: return decodeAll<Out, uint32_t>(bytes);
    case DType::UInt64: return decodeAll<Out, uint64_t>(bytes);
    case DType::Int8: return decodeAll<Out, int8_t>(bytes);
    case DType::Int16: return decodeAll<Out, int16_t>(bytes);
    case DType::Int32: return decodeAll<Out, int32_t>(bytes);
    case DType::Int64: return decodeAll<Out, int64_t>(bytes);
    default: throw Error("expected a tensor of integers, not {}", nameOf(dtype));
    }
}

} // namespace

int64_t elementCount(const Shape& shape) {
    int64_t count = 1;
    for (const int64_t size : shape)
        count = checkedProduct(count, size);
    return count;
}

Shape contiguousStrides(const Shape& shape) {
    Shape strides(shape.size(), 1);
    for (size_t axis = shape.size(); axis-- > 1;)
        strides[axis - 1] = checkedProduct(strides[axis], std::max<int64_t>(shape[axis], 1));
    return strides;
}

std::string formatShape(const Shape& shape) {
    return fmt::format("[{}]", fmt::join(shape, ", "));
}

Tensor::Tensor(DType dtype, Shape shape, Shape strides, int64_t offset, Buffer storage)
    : m_dtype(dtype), m_shape(std::move(shape)), m_strides(std::move(strides)), m_offset(offset),
      m_storage(std::move(storage)) {
    if (m_shape.size() != m_strides.size())
        throw Error("a tensor has {} sizes but {} strides", m_shape.size(), m_strides.size());
    const size_t reached = reachedElements();
    if (reached == 0)
        m_offset = 0;
    const size_t needed = (checkedProduct(m_offset, 1) + reached) * sizeOf(dtype);
    if (needed > m_storage.size()) {
        throw Error("a {} tensor of shape {} needs {} bytes, but its storage has {}", nameOf(dtype),
                    formatShape(m_shape), needed, m_storage.size());
    }
}

Tensor::Tensor(DType dtype, const Shape& shape, Buffer storage)
    : Tensor(dtype, shape, contiguousStrides(shape), 0, std::move(storage)) {}

size_t Tensor::reachedElements() const {
    const bool isEmpty = count() == 0;
    int64_t last = 0;
    for (size_t axis = 0; axis < m_shape.size(); ++axis) {
        const int64_t steps = std::max<int64_t>(m_shape[axis] - 1, 0);
        last = checkedProduct(last + checkedProduct(steps, m_strides[axis]), 1);
    }
    return isEmpty ? 0 : last + 1;
}

bool Tensor::isContiguous() const {
    if (count() == 0)
        return true;
    int64_t expected = 1;
    for (size_t axis = m_shape.size(); axis-- > 0;) {
        if (m_shape[axis] != 1 && m_strides[axis] != expected)
            return false;
        expected *= m_shape[axis];
    }
    return true;
}

Tensor Tensor::trimmed() const {
    const size_t size = sizeOf(m_dtype);
    return {m_dtype, m_shape, m_strides, 0, m_storage.slice(m_offset * size, reachedElements() * size)};
}

Tensor Tensor::contiguous() const {
    if (isContiguous())
        return {m_dtype, m_shape, trimmed().storage()};
    const size_t size = sizeOf(m_dtype);
    std::vector<std::byte> dense(byteSize());
    Shape index(m_shape.size(), 0);
    int64_t source = m_offset;
    for (size_t target = 0; target < dense.size(); target += size) {
        std::memcpy(dense.data() + target, m_storage.data() + source * size, size);
        for (size_t axis = m_shape.size(); axis-- > 0;) {
            if (++index[axis] < m_shape[axis]) {
                source += m_strides[axis];
                break;
            }
            source -= m_strides[axis] * (m_shape[axis] - 1);
            index[axis] = 0;
        }
    }
    return {m_dtype, m_shape, Buffer::owning(std::move(dense))};
}

std::vector<double> Tensor::toDoubles() const {
    using enum SmallFloat::Special;
    const Tensor dense = contiguous();
    const Bytes bytes = dense.storage().bytes();
    switch (m_dtype) {
    case DType::Float64:
    case DType::Complex128: return decodeAll<double, double>(bytes);
    case DType::Float32:
    case DType::Complex64: return decodeAll<double, float>(bytes);
    case DType::Float16:
    case DType::Complex32: return decodeAll<double, uint16_t>(bytes, SmallFloat{5, 10, 15, Ieee});
    case DType::BFloat16:
        return decodeAll<double, uint16_t>(bytes,
                                           [](uint32_t bits) { return std::bit_cast<float>(bits << 16); });
    case DType::Float8E4M3FN: return decodeAll<double, uint8_t>(bytes, SmallFloat{4, 3, 7, NanIfAllOnes});
    case DType::Float8E5M2: return decodeAll<double, uint8_t>(bytes, SmallFloat{5, 2, 15, Ieee});
    case DType::Float8E4M3FNUZ:
        return decodeAll<double, uint8_t>(bytes, SmallFloat{4, 3, 8, NanIfNegativeZero});
    case DType::Float8E5M2FNUZ:
        return decodeAll<double, uint8_t>(bytes, SmallFloat{5, 2, 16, NanIfNegativeZero});
    case DType::Float8E8M0FNU:
        return decodeAll<double, uint8_t>(
            bytes, [](int bits) { return bits == 255 ? NAN : std::ldexp(1, bits - 127); });
    default: return decodeDiscrete<double>(m_dtype, bytes);
    }
}

std::vector<int64_t> Tensor::toInts() const {
    return decodeDiscrete<int64_t>(m_dtype, contiguous().storage().bytes());
}

std::vector<Tensor> tensorsIn(const std::vector<Datum>& data) {
    std::vector<Tensor> tensors;
    for (const Datum& datum : data) {
        if (const auto* tensor = std::get_if<Tensor>(&datum))
            tensors.push_back(*tensor);
    }
    return tensors;
}

} // namespace fxsleuth

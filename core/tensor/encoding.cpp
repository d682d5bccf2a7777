#include "core/tensor/encoding.h"

#include "core/tensor/tensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

namespace fxsleuth {
namespace {

/// Gives the bits of a number in a real type.
class Encoder {
public:
    Encoder(DType dtype, Rounding rounding) : m_dtype(dtype), m_rounding(rounding) {
        if (!isFloating(dtype) || sizeOf(dtype) > 2)
            return;
        // The narrow floats have so few values that a table serves them all.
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
        return std::isnan(value) ? m_nan : lookUp(value);
    }

private:
    uint32_t lookUp(double value) const {
        const auto above = m_table.lower_bound(value);
        if (above == m_table.begin())
            return above->second;
        const auto below = std::prev(above);
        const bool goesDown = above == m_table.end() || (m_rounding == Rounding::Nearest &&
                                                         value - below->first < above->first - value);
        return (goesDown ? below : above)->second;
    }

    DType m_dtype;
    Rounding m_rounding;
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

} // namespace

std::vector<std::byte> encodeElements(DType dtype, int64_t count, Rounding rounding,
                                      const std::function<double(int64_t)>& numberAt) {
    const DType part = realPartOf(dtype);
    const size_t size = sizeOf(part);
    const Encoder encode(part, rounding);
    std::vector<std::byte> bytes(count * sizeOf(dtype));
    for (size_t i = 0; i * size < bytes.size(); ++i) {
        const uint64_t bits = encode(numberAt(static_cast<int64_t>(i)));
        std::memcpy(&bytes[i * size], &bits, size);
    }
    return bytes;
}

} // namespace fxsleuth

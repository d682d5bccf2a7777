#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace fxsleuth::builtin {

/// A file's weights need not be aligned.
template <typename T>
T elementAt(const std::byte* data, int64_t index) {
    T element;
    std::memcpy(&element, data + index * sizeof(T), sizeof(T));
    return element;
}

enum class NonFinite { Counts, IsIgnored };

/// Of float32 elements. Magnitudes order as their bits do, with infinity and NaN last; and a maximum of
/// integers vectorises.
inline float largestMagnitude(const std::byte* data, int64_t count, NonFinite nonFinite) {
    constexpr int32_t kLargestFinite = 0x7f7f'ffff;
    const int32_t ceiling = nonFinite == NonFinite::Counts ? INT32_MAX : kLargestFinite;
    int32_t largest = 0;
    for (int64_t i = 0; i < count; ++i) {
        const int32_t magnitude = elementAt<int32_t>(data, i) & INT32_MAX;
        largest = std::max(largest, magnitude <= ceiling ? magnitude : 0);
    }
    return std::bit_cast<float>(largest);
}

} // namespace fxsleuth::builtin

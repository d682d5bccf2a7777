#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace fxsleuth {

enum class DType : uint8_t {
    Bool,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Int8,
    Int16,
    Int32,
    Int64,
    Float16,
    BFloat16,
    Float32,
    Float64,
    Complex32,
    Complex64,
    Complex128,
    Float8E4M3FN,
    Float8E5M2,
    Float8E4M3FNUZ,
    Float8E5M2FNUZ,
    Float8E8M0FNU,
};

enum class NumberKind : uint8_t { Bool, Unsigned, Signed, Float, Complex };

struct DTypeInfo {
    DType dtype;
    std::string_view name;      ///< As in torch: "float32".
    std::string_view shortName; ///< As in printed graphs: "f32".
    NumberKind kind;
    size_t size;
};

std::span<const DTypeInfo> allDTypes();
const DTypeInfo& infoOf(DType dtype);
std::optional<DType> dtypeNamed(std::string_view name);

inline std::string_view nameOf(DType dtype) {
    return infoOf(dtype).name;
}
inline size_t sizeOf(DType dtype) {
    return infoOf(dtype).size;
}
inline bool isFloating(DType dtype) {
    return infoOf(dtype).kind == NumberKind::Float;
}
inline bool isComplex(DType dtype) {
    return infoOf(dtype).kind == NumberKind::Complex;
}
/// Booleans and integers, whose values are exact.
inline bool isDiscrete(DType dtype) {
    return !isFloating(dtype) && !isComplex(dtype);
}

template <typename T>
constexpr DType dtypeOf() {
    if constexpr (std::is_same_v<T, float>)
        return DType::Float32;
    else if constexpr (std::is_same_v<T, double>)
        return DType::Float64;
    else if constexpr (std::is_same_v<T, int64_t>)
        return DType::Int64;
    else if constexpr (std::is_same_v<T, int32_t>)
        return DType::Int32;
    else if constexpr (std::is_same_v<T, int8_t>)
        return DType::Int8;
    else {
        static_assert(std::is_same_v<T, uint8_t>);
        return DType::UInt8;
    }
}

} // namespace fxsleuth

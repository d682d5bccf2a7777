#include "core/tensor/dtype.h"

#include <array>

namespace fxsleuth {
namespace {

// In the order of the enumeration.
constexpr auto kDTypes = std::to_array<DTypeInfo>({
    {DType::Bool, "bool", "bool", NumberKind::Bool, 1},
    {DType::UInt8, "uint8", "u8", NumberKind::Unsigned, 1},
    {DType::UInt16, "uint16", "u16", NumberKind::Unsigned, 2},
    {DType::UInt32, "uint32", "u32", NumberKind::Unsigned, 4},
    {DType::UInt64, "uint64", "u64", NumberKind::Unsigned, 8},
    {DType::Int8, "int8", "i8", NumberKind::Signed, 1},
    {DType::Int16, "int16", "i16", NumberKind::Signed, 2},
    {DType::Int32, "int32", "i32", NumberKind::Signed, 4},
    {DType::Int64, "int64", "i64", NumberKind::Signed, 8},
    {DType::Float16, "float16", "f16", NumberKind::Float, 2},
    {DType::BFloat16, "bfloat16", "bf16", NumberKind::Float, 2},
    {DType::Float32, "float32", "f32", NumberKind::Float, 4},
    {DType::Float64, "float64", "f64", NumberKind::Float, 8},
    {DType::Complex32, "complex32", "c32", NumberKind::Complex, 4},
    {DType::Complex64, "complex64", "c64", NumberKind::Complex, 8},
    {DType::Complex128, "complex128", "c128", NumberKind::Complex, 16},
    {DType::Float8E4M3FN, "float8_e4m3fn", "f8e4m3fn", NumberKind::Float, 1},
    {DType::Float8E5M2, "float8_e5m2", "f8e5m2", NumberKind::Float, 1},
    {DType::Float8E4M3FNUZ, "float8_e4m3fnuz", "f8e4m3fnuz", NumberKind::Float, 1},
    {DType::Float8E5M2FNUZ, "float8_e5m2fnuz", "f8e5m2fnuz", NumberKind::Float, 1},
    {DType::Float8E8M0FNU, "float8_e8m0fnu", "f8e8m0fnu", NumberKind::Float, 1},
});

} // namespace

std::span<const DTypeInfo> allDTypes() {
    return kDTypes;
}

const DTypeInfo& infoOf(DType dtype) {
    return kDTypes[static_cast<size_t>(dtype)];
}

std::optional<DType> dtypeNamed(std::string_view name) {
    for (const DTypeInfo& info : kDTypes) {
        if (info.name == name)
            return info.dtype;
    }
    return std::nullopt;
}

} // namespace fxsleuth

#include "core/pt2/schema.h"

#include "core/support/error.h"

#include <algorithm>
#include <array>

namespace fxsleuth::pt2 {
namespace {

struct DTypeCode {
    DType dtype;
    int64_t code;
};

constexpr auto kDTypeCodes = std::to_array<DTypeCode>({
    {DType::UInt8, 1},           {DType::Int8, 2},
    {DType::Int16, 3},           {DType::Int32, 4},
    {DType::Int64, 5},           {DType::Float16, 6},
    {DType::Float32, 7},         {DType::Float64, 8},
    {DType::Complex32, 9},       {DType::Complex64, 10},
    {DType::Complex128, 11},     {DType::Bool, 12},
    {DType::BFloat16, 13},       {DType::UInt16, 28},
    {DType::Float8E4M3FN, 29},   {DType::Float8E5M2, 30},
    {DType::Float8E4M3FNUZ, 31}, {DType::Float8E5M2FNUZ, 32},
    {DType::Float8E8M0FNU, 33},  {DType::UInt32, 34},
    {DType::UInt64, 35},
});

constexpr std::string_view kOperatorPrefix = "torch.ops.";

} // namespace

DType dtypeOfCode(int64_t code) {
    const auto found = std::ranges::find(kDTypeCodes, code, &DTypeCode::code);
    if (found == kDTypeCodes.end())
        throw Error("it uses the unknown dtype number {}", code);
    return found->dtype;
}

int64_t codeOf(DType dtype) {
    return std::ranges::find(kDTypeCodes, dtype, &DTypeCode::dtype)->code;
}

std::string operatorOfTarget(std::string_view target) {
    return std::string(target.substr(target.starts_with(kOperatorPrefix) ? kOperatorPrefix.size() : 0));
}

std::string targetOfOperator(std::string_view op) {
    // Python functions on symbolic numbers, and the operators of a serialiser extension.
    const bool isWhole = op.starts_with("builtins.") || op.starts_with("_operator.") ||
                         op.starts_with("math.") || op.starts_with("torch.") || op.starts_with('#');
    return std::string(isWhole ? "" : kOperatorPrefix).append(op);
}

} // namespace fxsleuth::pt2

#pragma once

#include "core/tensor/dtype.h"

#include <string>

/// What the reader and the writer both know of torch's export schema.
namespace fxsleuth::pt2 {

/// The newest that we know every field of.
inline constexpr int64_t kSchemaMajor = 8;
inline constexpr int64_t kSchemaMinor = 20;
/// That of torch 2.5.
inline constexpr int64_t kOldestSchemaMajor = 7;

/// The key in a node's metadata under which we keep its origins; torch ignores it.
inline constexpr std::string_view kOriginsKey = "fxsleuth_origins";

/// Throws Error for a code that we do not know.
DType dtypeOfCode(int64_t code);
int64_t codeOf(DType dtype);

/// Between "torch.ops.aten.add.Tensor" in a file and "aten.add.Tensor" in a Node.
std::string operatorOfTarget(std::string_view target);
std::string targetOfOperator(std::string_view op);

} // namespace fxsleuth::pt2

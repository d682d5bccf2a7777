#pragma once

#include "core/tensor/dtype.h"
#include "tflite_generated.h"

#include <flatbuffers/reflection_generated.h>

/// Operators and their options are looked up by name in the compiled schema, so a new one needs no code.
namespace fxsleuth::builtin {

const reflection::Schema& fileSchema();

/// Null if the enum or union has no such member.
const reflection::EnumVal* findEnumerator(const char* type, std::string_view name);
// Both throw std::logic_error instead.
const reflection::EnumVal& enumerator(const char* type, std::string_view name);
const reflection::EnumVal& enumerator(const reflection::Enum& type, std::string_view name);

/// Throws Error if the format has none.
tflite::TensorType fileType(DType dtype);

} // namespace fxsleuth::builtin

#include "core/builtin/file/schema.h"

#include "core/support/error.h"
#include "tflite_bfbs_generated.h"

namespace fxsleuth::builtin {
namespace {

const reflection::Enum& enumNamed(const char* name) {
    return *fileSchema().enums()->LookupByKey(fmt::format("fxsleuth.tflite.{}", name).c_str());
}

const reflection::EnumVal* findIn(const reflection::Enum& type, std::string_view name) {
    for (const reflection::EnumVal* value : *type.values()) {
        if (value->name()->string_view() == name)
            return value;
    }
    return nullptr;
}

} // namespace

const reflection::Schema& fileSchema() {
    return *reflection::GetSchema(tflite::ModelBinarySchema::data());
}

const reflection::EnumVal* findEnumerator(const char* type, std::string_view name) {
    return findIn(enumNamed(type), name);
}

const reflection::EnumVal& enumerator(const char* type, std::string_view name) {
    return enumerator(enumNamed(type), name);
}

const reflection::EnumVal& enumerator(const reflection::Enum& type, std::string_view name) {
    if (const reflection::EnumVal* value = findIn(type, name))
        return *value;
    throw std::logic_error(fmt::format("the schema has no {} in {}", name, type.name()->string_view()));
}

tflite::TensorType fileType(DType dtype) {
    using enum tflite::TensorType;
    switch (dtype) {
    case DType::Bool: return BOOL;
    case DType::UInt8: return UINT8;
    case DType::UInt16: return UINT16;
    case DType::UInt32: return UINT32;
    case DType::UInt64: return UINT64;
    case DType::Int8: return INT8;
    case DType::Int16: return INT16;
    case DType::Int32: return INT32;
    case DType::Int64: return INT64;
    case DType::Float16: return FLOAT16;
    case DType::BFloat16: return BFLOAT16;
    case DType::Float32: return FLOAT32;
    case DType::Float64: return FLOAT64;
    case DType::Complex64: return COMPLEX64;
    case DType::Complex128: return COMPLEX128;
    case DType::Float8E4M3FN: return FLOAT8_E4M3FN;
    case DType::Float8E5M2: return FLOAT8_E5M2;
    default: throw Error("the artifact cannot hold a tensor of type {}", nameOf(dtype));
    }
}

} // namespace fxsleuth::builtin

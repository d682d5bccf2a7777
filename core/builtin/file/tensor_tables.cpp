#include "core/builtin/file/tensor_tables.h"

#include "core/builtin/file/schema.h"
#include "core/builtin/require.h"
#include "core/builtin/size.h"

#include <utility>

namespace fxsleuth::builtin {
namespace {

using flatbuffers::Offset;

struct FileShape {
    std::vector<int32_t> sizes;
    std::vector<int32_t> signature;
};

FileShape fileShape(const ValueType& type) {
    FileShape shape;
    int64_t count = 1;
    for (size_t axis = 0; axis < type.shape.size(); ++axis) {
        const bool varies = isDynamic(type, axis);
        const int64_t size = varies ? 1 : type.shape[axis];
        require(std::in_range<int32_t>(size) && std::in_range<int32_t>(count * size),
                "a tensor has more elements than LiteRT can count");
        count *= size;
        shape.sizes.push_back(static_cast<int32_t>(size));
        shape.signature.push_back(varies ? -1 : shape.sizes.back());
    }
    return shape;
}

bool fitsGrid(const QuantisationGrid& grid, const std::vector<int32_t>& signature) {
    if (grid.scales.size() != grid.zeroPoints.size())
        return false;
    return grid.scales.size() == 1 || (grid.axis >= 0 && grid.axis < std::ssize(signature) &&
                                       signature[grid.axis] == std::ssize(grid.scales));
}

/// LiteRT trusts what a file says about a tensor, and would read or write beyond it.
void validateTensor(const std::string& value, const ValueType& type, const FileShape& shape,
                    const Tensor* weight) {
    const auto check = [&](bool holds, const char* fault) {
        if (!holds)
            throw std::logic_error(fmt::format("the tensor {} {}", value, fault));
    };
    const Shape signature(shape.signature.begin(), shape.signature.end());
    check(!type.symbolic || type.symbolic->sizes.empty() || type.symbolic->sizes.size() == signature.size(),
          "has a shape and a shape signature of different ranks");
    for (size_t axis = 0; axis < signature.size(); ++axis)
        check(shape.sizes[axis] >= 0, "has a negative size");
    check(weight == nullptr || (weight->shape() == signature && weight->dtype() == type.dtype),
          "has data that does not fit its type and shape signature");
    check(!type.quantisation || fitsGrid(*type.quantisation, shape.signature),
          "has scales or zero points that do not fit its shape signature");
}

tflite::TensorType elementType(const ValueType& type) {
    if (type.kind == ValueType::Kind::Object && type.objectClass == "resource")
        return tflite::TensorType::RESOURCE;
    require(type.isTensor(), "the artifact cannot hold a value that is not a tensor");
    return fileType(type.dtype);
}

Offset<tflite::QuantizationParameters> addGrid(flatbuffers::FlatBufferBuilder& builder,
                                               const QuantisationGrid* grid) {
    if (grid == nullptr)
        return {};
    return tflite::CreateQuantizationParametersDirect(builder, nullptr, nullptr, &grid->scales,
                                                      &grid->zeroPoints, tflite::QuantizationDetails::NONE, 0,
                                                      static_cast<int32_t>(grid->axis));
}

} // namespace

int32_t TensorTables::add(const std::string& value, const std::string& name, bool writesSignature) {
    const auto [entry, isNew] = m_indices.emplace(value, m_tables.size());
    if (!isNew)
        return entry->second;
    const ValueType& type = m_graph.typeOf(value);
    const Tensor* weight = m_graph.findWeight(value);
    const FileShape shape = fileShape(type);
    validateTensor(value, type, shape, weight);

    const QuantisationGrid* grid = type.quantisation.get();
    const size_t buffer = weight != nullptr && weight->count() > 0 ? 1 + m_weights.add(*weight, grid) : 0;
    m_names.push_back(m_namePool.fresh(name));
    m_tables.push_back(tflite::CreateTensorDirect(
        m_builder, &shape.sizes, elementType(type), buffer, m_names.back().c_str(), addGrid(m_builder, grid),
        false, 0, writesSignature && shape.signature != shape.sizes ? &shape.signature : nullptr, true));
    return entry->second;
}

std::vector<Offset<tflite::TensorMap>> TensorTables::namesOf(const std::vector<int32_t>& tensors) {
    std::vector<Offset<tflite::TensorMap>> entries;
    entries.reserve(tensors.size());
    for (const int32_t tensor : tensors)
        entries.push_back(tflite::CreateTensorMapDirect(m_builder, m_names[tensor].c_str(), tensor));
    return entries;
}

} // namespace fxsleuth::builtin

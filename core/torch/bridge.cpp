#include "core/torch/bridge.h"

#include "core/support/error.h"
#include "core/support/overloaded.h"

#include <ATen/core/jit_type.h>
#include <c10/core/CPUAllocator.h>

#include <array>

namespace fxsleuth::libtorch {
namespace {

using c10::IValue;
using c10::ScalarType;

// Each in the order of our enumeration.
constexpr std::array kScalarTypes{
    ScalarType::Bool,
    ScalarType::Byte,
    ScalarType::UInt16,
    ScalarType::UInt32,
    ScalarType::UInt64,
    ScalarType::Char,
    ScalarType::Short,
    ScalarType::Int,
    ScalarType::Long,
    ScalarType::Half,
    ScalarType::BFloat16,
    ScalarType::Float,
    ScalarType::Double,
    ScalarType::ComplexHalf,
    ScalarType::ComplexFloat,
    ScalarType::ComplexDouble,
    ScalarType::Float8_e4m3fn,
    ScalarType::Float8_e5m2,
    ScalarType::Float8_e4m3fnuz,
    ScalarType::Float8_e5m2fnuz,
    ScalarType::Float8_e8m0fnu,
};
constexpr std::array kMemoryFormats{c10::MemoryFormat::Contiguous, c10::MemoryFormat::ChannelsLast,
                                    c10::MemoryFormat::ChannelsLast3d, c10::MemoryFormat::Preserve};
constexpr std::array kLayouts{c10::Layout::Sparse,    c10::Layout::SparseCsr, c10::Layout::SparseCsc,
                              c10::Layout::SparseBsr, c10::Layout::SparseBsc, c10::Layout::Mkldnn,
                              c10::Layout::Strided};

template <typename Ours, typename Table, typename Theirs>
Ours findIn(const Table& table, Theirs value, int firstNumber) {
    const auto found = std::ranges::find(table, value);
    if (found == table.end())
        throw Error("fxsleuth has no counterpart of LibTorch's {}", c10::str(value));
    return static_cast<Ours>(found - table.begin() + firstNumber);
}

c10::DataPtr copyOf(const void* data, size_t size) {
    c10::DataPtr copy = c10::GetCPUAllocator()->allocate(size);
    if (size > 0)
        std::memcpy(copy.mutable_get(), data, size);
    return copy;
}

Tensor fromTorch(const at::Tensor& original) {
    const at::Tensor dense = original.layout() == c10::kStrided ? original : original.to_dense();
    const at::Tensor tensor = dense.resolve_conj().resolve_neg();
    const auto storage = std::make_shared<const c10::Storage>(tensor.storage());
    const Bytes bytes(static_cast<const std::byte*>(storage->data()), storage->nbytes());
    return {libtorch::fromTorch(tensor.scalar_type()), tensor.sizes().vec(), tensor.strides().vec(),
            tensor.storage_offset(), Buffer(storage, bytes)};
}

} // namespace

ScalarType toTorch(DType dtype) {
    return kScalarTypes.at(static_cast<size_t>(dtype));
}

DType fromTorch(ScalarType type) {
    return findIn<DType>(kScalarTypes, type, 0);
}

Datum toDatum(const IValue& value) {
    if (value.isTensor())
        return value.toTensor().defined() ? Datum(fromTorch(value.toTensor())) : Datum();
    if (value.isBool())
        return value.toBool();
    if (value.isInt())
        return value.toInt();
    if (value.isDouble())
        return value.toDouble();
    if (value.isString())
        return value.toStringRef();
    if (value.isNone())
        return {};
    throw Error("a value of the kind {} cannot leave LibTorch", value.tagKind());
}

IValue toIValue(const Argument& argument, const std::function<IValue(const std::string&)>& lookUp) {
    return std::visit(
        Overloaded{
            [](std::monostate) { return IValue(); },
            [](bool flag) { return IValue(flag); },
            [](int64_t integer) { return IValue(integer); },
            [](double real) { return IValue(real); },
            [](std::complex<double> number) { return IValue(c10::complex<double>(number)); },
            [](const std::string& text) { return IValue(text); },
            [](DType dtype) { return IValue(toTorch(dtype)); },
            [](MemoryFormat format) { return IValue(kMemoryFormats.at(static_cast<size_t>(format) - 1)); },
            [](Layout layout) { return IValue(kLayouts.at(static_cast<size_t>(layout) - 1)); },
            [](const Device&) { return IValue(c10::Device(c10::kCPU)); },
            [&](const ValueRef& value) { return lookUp(value.name); },
            [&](const ArgumentList& items) {
                c10::impl::GenericList list(c10::AnyType::get());
                for (const Argument& item : items)
                    list.push_back(toIValue(item, lookUp));
                return IValue(list);
            },
            [](const auto&) -> IValue {
                throw Error("it has an argument of a kind that LibTorch cannot take");
            },
        },
        argument.variant());
}

Argument toArgument(const IValue& value, const c10::TypePtr& type) {
    if (value.isNone())
        return {};
    switch (type->kind()) {
    case c10::TypeKind::OptionalType: return toArgument(value, type->containedType(0));
    case c10::TypeKind::ScalarTypeType: return fromTorch(value.toScalarType());
    case c10::TypeKind::MemoryFormatType:
        return findIn<MemoryFormat>(kMemoryFormats, value.toMemoryFormat(), 1);
    case c10::TypeKind::LayoutType: return findIn<Layout>(kLayouts, value.toLayout(), 1);
    case c10::TypeKind::DeviceObjType: return Device{};
    default: break;
    }
    if (!value.isList())
        return fxsleuth::toArgument(toDatum(value));
    ArgumentList items;
    for (const IValue& item : value.toListRef())
        items.push_back(toArgument(item, type->containedType(0)));
    return items;
}

IValue Lender::lend(const Datum& datum) {
    const auto* tensor = std::get_if<Tensor>(&datum);
    if (tensor == nullptr)
        return toIValue(fxsleuth::toArgument(datum), {});
    auto result = at::detail::make_tensor<c10::TensorImpl>(
        storageFor(tensor->storage(), sizeOf(tensor->dtype())), c10::DispatchKeySet(c10::DispatchKey::CPU),
        c10::scalarTypeToTypeMeta(toTorch(tensor->dtype())));
    result.unsafeGetTensorImpl()->set_sizes_and_strides(tensor->shape(), tensor->strides(), tensor->offset());
    return result;
}

void Lender::makeWritable(const at::Tensor& tensor) {
    if (!tensor.defined() || !tensor.has_storage())
        return;
    const c10::Storage& storage = tensor.storage();
    if (m_borrowed.erase(storage.unsafeGetStorageImpl()) > 0)
        storage.set_data_ptr_noswap(copyOf(storage.data(), storage.nbytes()));
}

c10::Storage Lender::storageFor(const Buffer& buffer, size_t alignment) {
    auto& [kept, storage] = m_storages[{buffer.data(), buffer.size()}];
    if (storage)
        return storage;
    kept = buffer;
    // Entries of a re-zipped archive are not aligned.
    const bool isAligned = reinterpret_cast<uintptr_t>(buffer.data()) % alignment == 0;
    c10::DataPtr data = isAligned ? c10::DataPtr(
                                        const_cast<std::byte*>(buffer.data()), new Buffer(buffer),
                                        [](void* owner) { delete static_cast<Buffer*>(owner); }, c10::kCPU)
                                  : copyOf(buffer.data(), buffer.size());
    storage = c10::Storage(c10::Storage::use_byte_size_t(), buffer.size(), std::move(data),
                           c10::GetCPUAllocator(), true);
    if (isAligned)
        m_borrowed.insert(storage.unsafeGetStorageImpl());
    return storage;
}

} // namespace fxsleuth::libtorch

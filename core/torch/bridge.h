#pragma once

#include "core/graph/argument.h"

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>

#include <map>
#include <unordered_set>

/// Between our values and LibTorch's. This header is slow to compile: only core/torch includes it.
namespace fxsleuth::libtorch {

c10::ScalarType toTorch(DType dtype);
/// Throws Error for a type that we do not have.
DType fromTorch(c10::ScalarType type);

/// Shares the tensor's storage, which stays alive as long as the result. Throws Error for an object.
Datum toDatum(const c10::IValue& value);

/// Converts anything but a subgraph or an operator; `lookUp` gives the values that it refers to.
c10::IValue toIValue(const Argument& argument, const std::function<c10::IValue(const std::string&)>& lookUp);

/// The reverse, for the default value of a parameter of that type.
Argument toArgument(const c10::IValue& value, const c10::TypePtr& type);

/// Lends our read-only storages to LibTorch without copying them.
class Lender {
public:
    /// Tensors that share a storage here share one there.
    c10::IValue lend(const Datum& datum);

    /// Call before a write. If the storage is one of ours, it and all its views move to a private copy.
    void makeWritable(const at::Tensor& tensor);

private:
    c10::Storage storageFor(const Buffer& buffer, size_t alignment);

    std::map<std::pair<const std::byte*, size_t>, std::pair<Buffer, c10::Storage>> m_storages;
    std::unordered_set<const c10::StorageImpl*> m_borrowed;
};

} // namespace fxsleuth::libtorch

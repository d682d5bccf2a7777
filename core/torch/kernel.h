#pragma once

#include "core/torch/bridge.h"

#include <ATen/core/function_schema.h>

namespace fxsleuth::libtorch {

using Values = std::vector<c10::IValue>;

/// An operator that can be called, wherever it is implemented.
struct Kernel {
    c10::FunctionSchema schema;
    /// Takes one value for each of the schema's arguments, and gives one for each of its returns.
    std::function<Values(Values)> run;
};

/// Kernels by the operator's name in a graph: "prims.convert_element_type.default".
using Kernels = std::unordered_map<std::string, Kernel>;

/// `schema` is in PyTorch's notation, with the namespace.
void addKernel(Kernels& kernels, const std::string& schema, std::function<Values(Values)> run);

// PyTorch defines these operators in Python, so LibTorch lacks them.
void addQuantisedKernels(Kernels& kernels);
void addPrimitiveKernels(Kernels& kernels);

/// Looks among our own, then in LibTorch and the loaded libraries, then in the user's Python. Null if none
/// has it.
const Kernel* findKernel(const std::string& op);
/// Throws Error, with the remedies, where that gives null.
const Kernel& requireKernel(const std::string& op);

bool isDeclaredWritten(const c10::Argument& parameter);
void forEachTensor(const c10::IValue& value, const std::function<void(const at::Tensor&)>& visit);

} // namespace fxsleuth::libtorch

#pragma once

#include "core/torch/kernel.h"

namespace fxsleuth::libtorch {

/// Null unless importModules has started a Python that has the operator.
const Kernel* findPythonKernel(const std::string& op);

} // namespace fxsleuth::libtorch

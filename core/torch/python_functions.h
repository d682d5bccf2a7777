#pragma once

#include "core/tensor/tensor.h"

namespace fxsleuth::libtorch {

/// Whether `op` is one of the Python functions that graphs apply to symbolic numbers: "_operator.floordiv".
bool isPythonFunction(std::string_view op);

/// Computes it as Python would. Throws Error.
Datum callPythonFunction(std::string_view op, const std::vector<Datum>& arguments);

} // namespace fxsleuth::libtorch

#pragma once

#include "core/tensor/tensor.h"

#include <optional>

namespace fxsleuth::minifier {

/// A short Python expression for the tensor, with its values, strides and storage. Empty if there is none.
std::optional<std::string> inlineTensorSource(const Tensor& tensor);

} // namespace fxsleuth::minifier

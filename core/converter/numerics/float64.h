#pragma once

#include "core/reference/reference.h"

namespace fxsleuth::numerics {

/// The tensors that the model returns if all its arithmetic is in float64. Empty where that says nothing
/// about rounding, as for a quantised model, or where an operator has no such kernel.
std::optional<std::vector<Tensor>> runInFloat64(const Model& model, Reference& reference,
                                                const Limits& limits);

} // namespace fxsleuth::numerics

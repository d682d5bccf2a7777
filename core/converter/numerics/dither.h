#pragma once

#include "core/reference/reference.h"

namespace fxsleuth::numerics {

/// The tensors that a quantised model returns if about one value in eight rounds to the other neighbouring
/// step, wherever it quantises. The same each time. Empty for any other model.
std::optional<std::vector<Tensor>> runDithered(const Model& model, const Recording& recording,
                                               Reference& reference, const Limits& limits);

} // namespace fxsleuth::numerics

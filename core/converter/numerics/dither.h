#pragma once

#include "core/reference/reference.h"

#include <set>

namespace fxsleuth::numerics {

/// The names of the nodes that quantise something other than weights.
std::set<std::string> findActivationQuantisers(const Graph& graph, const Recording& recording);

/// The tensors that the model returns if, in each of those nodes, about one value in eight rounds to the
/// other neighbouring step. The same each time. Empty if there are no such nodes.
std::optional<std::vector<Tensor>> runDithered(const Model& model, const std::set<std::string>& quantisers,
                                               Reference& reference, const Limits& limits);

} // namespace fxsleuth::numerics

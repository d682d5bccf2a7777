#pragma once

#include "core/graph/graph.h"
#include "core/pt2/json_members.h"
#include "core/pt2/torch_release.h"

namespace fxsleuth::pt2 {

// Both throw Error.
Members encodeGraph(const Graph& graph, TorchRelease release);
std::string encodeSignature(const Graph& graph, TorchRelease release);

} // namespace fxsleuth::pt2

#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Writes a stage's graph as a .pt2 without its large weights, and describes what that format cannot hold.
Json writeStageGraph(const Graph& graph, const fs::path& file);
/// From that description. Throws Error.
std::shared_ptr<const Graph> readStageGraph(const Json& description);

} // namespace fxsleuth

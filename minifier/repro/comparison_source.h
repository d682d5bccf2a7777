#pragma once

#include "core/graph/graph.h"
#include "core/tensor/compare.h"

namespace fxsleuth::minifier {

/// The statements that fail unless `outputs` are what `model(*inputs)` returns, within the tolerance.
std::string comparisonSource(const Graph& graph, const Tolerance& tolerance);

} // namespace fxsleuth::minifier

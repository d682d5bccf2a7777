#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::minifier {

/// For each node, those that a candidate must hold with it, because converters read them as one: a quantised
/// operator with the nodes that dequantise and quantise around it, and a composite's markers with each other
/// and with what lies between them.
std::vector<std::vector<size_t>> findCompanions(const Graph& graph);

} // namespace fxsleuth::minifier

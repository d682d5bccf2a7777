#pragma once

#include "core/graph/graph.h"

/// The last steps of fuse-quantisation. Both leave dead code.
namespace fxsleuth::builtin::int8 {

/// Merges a clamp that the quantiser has kept apart into the kernel before it, if they share a grid.
void fuseClamps(Graph& graph);
/// An input that is only dequantised, or an output that is only quantised, carries its grid itself.
void quantiseInterface(Graph& graph);

} // namespace fxsleuth::builtin::int8

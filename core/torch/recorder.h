#pragma once

#include "core/graph/graph.h"
#include "core/reference/recording_file.h"

namespace fxsleuth::libtorch {

/// Runs the graph and tells the writer of every top-level value. Throws Error that names the node.
void recordGraph(const Graph& graph, const std::vector<Datum>& userInputs, RecordingWriter& writer);

} // namespace fxsleuth::libtorch

#pragma once

#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

/// Gives a lowered graph's inputs and outputs the form that LiteRT needs.
void lowerInterface(Graph& graph, PassContext& context);

/// What the artifact calls the outputs of the program's lowered graph.
std::vector<std::string> outputNames(const Program& program, const Graph& lowered);

} // namespace fxsleuth::builtin

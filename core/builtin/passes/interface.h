#pragma once

#include "core/builtin/passes/passes.h"
#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// Lowers an operator that has bodies.
Values lowerControlFlow(const Call& call);

/// Gives a lowered graph's inputs and outputs the form that LiteRT needs.
void lowerInterface(Graph& graph, PassContext& context);

} // namespace fxsleuth::builtin

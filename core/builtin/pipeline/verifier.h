#pragma once

#include "core/graph/program.h"

namespace fxsleuth::builtin {

/// Throws Error, which names the node or the value, unless the graph and its bodies are well formed and keep
/// what the passes up to this one promise.
void verify(const Graph& graph, const Program& program, std::string_view pass);

/// The part of that which concerns one LiteRT operator: it exists, and its operands and results agree.
void verifyLiteRtOperator(const Graph& graph, const Node& node);

} // namespace fxsleuth::builtin

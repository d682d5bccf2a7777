#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::builtin {

/// The first version of LiteRT's kernel that has everything that the node uses. An older runtime then
/// refuses the file, where it would otherwise ignore an option or misread a type.
int operatorVersion(const Graph& graph, const Node& node);

} // namespace fxsleuth::builtin

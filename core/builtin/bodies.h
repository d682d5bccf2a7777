#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::builtin {

/// The bodies of a control-flow operator, a region or a composite, in the order of its arguments.
std::vector<const Graph*> bodiesOf(const Node& node);

/// Replaces each body of the node by an edited copy, since earlier stages share the original.
void editBodies(Node& node, const std::function<void(Graph& body)>& edit);

} // namespace fxsleuth::builtin

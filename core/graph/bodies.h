#pragma once

#include "core/graph/graph.h"

namespace fxsleuth {

/// The bodies of a control-flow operator, a region or a composite, in the order of its arguments.
std::vector<const Graph*> bodiesOf(const Node& node);

/// Replaces each body of the node by an edited copy, since earlier stages share the original.
void editBodies(Node& node, const std::function<void(Graph& body)>& edit);

/// Visits the node, then those of its bodies at any depth.
void forEachNodeWithin(const Node& node, const std::function<void(const Node&)>& visit);
void forEachNodeWithin(const Graph& graph, const std::function<void(const Node&)>& visit);

} // namespace fxsleuth

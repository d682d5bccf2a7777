#pragma once

#include "core/graph/graph.h"

#include <unordered_set>

/// Where a graph reads its values. Bodies have names of their own, so these do not look into them.
namespace fxsleuth {

/// Every value that a node or an output reads.
std::unordered_set<std::string> findUsedValues(const Graph& graph);

/// The values of the user's outputs that are tensors, in order.
std::vector<std::string> outputValues(const Graph& graph);

/// Replaces each value that a node or an output reads by what `replacement` returns for it.
void replaceUses(Graph& graph, const std::function<Argument(const std::string& name)>& replacement);
void replaceUses(Graph& graph, const std::string& value, const Argument& replacement);

} // namespace fxsleuth

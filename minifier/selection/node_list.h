#pragma once

#include "core/graph/graph.h"
#include "minifier/node_set.h"

/// Sets of nodes as people write them: names, FIRST..LAST ranges and module paths, between commas. Where a
/// node and a module have one name, it means the node, and NAME.* the module.
namespace fxsleuth::minifier {

/// The nodes' names, in the graph's order. Throws Error, with a suggestion if a name is unknown.
std::vector<std::string> parseNodeList(const Graph& graph, std::string_view list);

/// A short list for these nodes, whatever their order. Names that the graph lacks come last, as they are.
std::string formatNodeList(const Graph& graph, const std::vector<std::string>& names);

/// Where the graph has these nodes. Throws Error likewise.
NodeSet positionsOf(const Graph& graph, const std::vector<std::string>& names);

} // namespace fxsleuth::minifier

#pragma once

#include "core/graph/name_pool.h"
#include "minifier/repro/python_text.h"

namespace fxsleuth::minifier {

/// The Python expression for each value of one graph.
using Scope = std::unordered_map<std::string, std::string>;

/// A variable that `names` has not handed out yet, as near to `name` as Python allows.
std::string freshVariable(NamePool& names, const std::string& name);

/// The body of `forward`, given the expressions for the graph's inputs. It returns a tuple of the values that
/// are for the user. Throws Inexpressible.
std::string forwardSource(const Graph& graph, Scope inputs, NamePool& names, Imports& imports);

} // namespace fxsleuth::minifier

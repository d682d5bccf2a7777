#pragma once

#include "core/graph/expression.h"
#include "core/graph/graph.h"

#include <set>

namespace fxsleuth::minifier {

/// Empty for a fixed number, and for text that is no expression.
std::optional<Expression> parseSize(const std::string& text);

/// In the types of the graph and of its bodies, each once.
std::vector<Expression> expressionsIn(const Graph& graph);

std::set<std::string> symbolsIn(const Graph& graph);
std::set<std::string> symbolsIn(const ValueType& type);

} // namespace fxsleuth::minifier

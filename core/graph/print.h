#pragma once

#include "core/graph/graph.h"

namespace fxsleuth {

/// One line of a stage as text, with what links it to other stages.
struct Line {
    std::string text;
    /// The top-level node that it shows or is nested in; empty for inputs and outputs.
    std::string node;
    /// The nodes of the user's program that it came from.
    std::vector<std::string> origins;
};

/// "f32[1, 3, 224, 224]", "f32[s0, 6]", "int(2*s0)".
std::string formatType(const ValueType& type);
/// Much as Python would write it, with values as %name.
std::string formatArgument(const Argument& argument);
/// `%relu: f32[1, 8] = aten.relu.default(%linear)`.
std::string formatNode(const Graph& graph, const Node& node);

std::vector<Line> printGraph(const Graph& graph);

/// The lines as one text, with their origins as trailing comments.
std::string toText(const std::vector<Line>& lines);

} // namespace fxsleuth

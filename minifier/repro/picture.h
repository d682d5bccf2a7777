#pragma once

#include "core/graph/graph.h"

/// A small graph's operators and types, with none of its names. Both are empty if it is too large to take in.
namespace fxsleuth::minifier {

/// GitHub and GitLab draw this from the text of a report, so there is nothing to upload.
std::optional<std::string> mermaidPicture(const Graph& graph);

/// For other trackers. Throws Error if Graphviz fails.
std::optional<std::string> svgPicture(const Graph& graph);

} // namespace fxsleuth::minifier

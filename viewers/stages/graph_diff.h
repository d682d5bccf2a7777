#pragma once

#include "viewers/stages/line_diff.h"

namespace fxsleuth::viewers {

struct GraphDiff {
    /// The later graph, and the operators that it has lost, which still read what they read.
    Graph merged;
    Tints tints;
    /// The tinted nodes, in the order in which they run.
    std::vector<std::string> changed;
    DiffCounts counts;
};

/// Of a node of a merged graph.
bool wasRemoved(const Node& node);

/// Both stages must have a graph, and no text. A change in a body of control flow rewrites its operator.
GraphDiff diffGraphs(const Stage& before, const Stage& after);

} // namespace fxsleuth::viewers

#pragma once

#include "core/graph/graph.h"
#include "viewers/tint.h"

namespace fxsleuth::viewers {

/// An artifact's method in the two forms that its views need.
struct UnfoldedMethod {
    /// Each decoded delegate has given way to its operators, which are grouped as a module's are.
    Graph drawn;
    /// As in the file, with origins that name the nodes of `drawn`.
    Graph listed;
};

UnfoldedMethod unfoldDelegates(const Graph& method);

/// Where the operators of a graph run. All is empty for a graph without delegates.
struct Delegation {
    /// Of its nodes, and of the operators in its delegates, by the names that unfolding gives them.
    Tints ofNodes;
    /// Of the nodes that those came from. One of which any part falls back counts as a fallback.
    Tints ofOrigins;
    /// How many operators each partition has; 0 if it cannot be decoded.
    std::vector<size_t> partitionSizes;
    /// How many calls of each operator fall back.
    std::map<std::string, size_t> fallbacks;
};

Delegation delegationOf(const Graph& graph);

/// A converter's stage with each delegate's operators in place of its call. They keep their origins, and so
/// go into the model's modules.
Graph unfoldStage(const Graph& stage);

} // namespace fxsleuth::viewers

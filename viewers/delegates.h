#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::viewers {

/// An artifact's method in the two forms that its views need.
struct UnfoldedMethod {
    /// Each decoded delegate has given way to its operators, which are grouped as a module's are.
    Graph drawn;
    /// As in the file, with origins that name the nodes of `drawn`.
    Graph listed;
};

UnfoldedMethod unfoldDelegates(const Graph& method);

} // namespace fxsleuth::viewers

#pragma once

#include "core/converter/converter.h"
#include "minifier/node_set.h"

namespace fxsleuth::minifier {

/// Nodes that were seen to fail.
struct Sighting {
    NodeSet nodes;
    Model model;
    Failure failure;
    /// False for a failure that only stands in the way of the one that --match describes.
    bool isWanted = true;
    /// False for the user's own file.
    bool isCut = true;
};

} // namespace fxsleuth::minifier

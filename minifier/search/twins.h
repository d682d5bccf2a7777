#pragma once

#include "minifier/search/space.h"

namespace fxsleuth::minifier {

/// One occurrence of a fault.
struct Place {
    NodeSet nodes;
    /// The node without which the fault is gone from there.
    size_t key = 0;
};

enum class Likeness { Kind, Operator };

/// The other places among `nodes` where like nodes are joined in the same way, in running order. A place
/// whose nodes are not connected has none.
std::vector<Place> findTwins(const SearchSpace& space, const Place& place, const NodeSet& nodes,
                             Likeness likeness);

} // namespace fxsleuth::minifier

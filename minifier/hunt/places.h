#pragma once

#include "minifier/hunt/pursuit.h"
#include "minifier/search/twins.h"

namespace fxsleuth::minifier {

/// Where a model has one fault. Pinned nodes belong to every place, and are listed in none.
struct Places {
    std::vector<Place> all;
    /// How many of them were seen to fail.
    size_t tried = 0;
};

/// The place that the pursuit has arrived at, which must have a node that is not pinned.
Places ownPlace(const Pursuit& pursuit);

/// Adds its twins among `nodes`, if a few of them fail in the same way. If only some do, it adds those.
void addTwins(Places& places, Pursuit& pursuit, const NodeSet& nodes);

/// Likewise adds the places that have its operators with other arguments or types.
void addLookalikes(Places& places, Pursuit& pursuit, const NodeSet& nodes);

} // namespace fxsleuth::minifier

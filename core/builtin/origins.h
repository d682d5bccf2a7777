#pragma once

#include "core/graph/graph.h"

#include <algorithm>

namespace fxsleuth::builtin {

/// Adds the origins of `from` that `into` lacks.
inline void mergeOrigins(Node& into, const Node& from) {
    if (into.origins.empty()) {
        into.origins = from.origins;
        return;
    }
    for (const std::string& origin : from.origins) {
        if (std::ranges::find(into.origins, origin) == into.origins.end())
            into.origins.push_back(origin);
    }
}

} // namespace fxsleuth::builtin

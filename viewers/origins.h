#pragma once

#include "core/graph/graph.h"

#include <algorithm>
#include <set>

namespace fxsleuth::viewers {

/// Names from the user's program: of nodes and user inputs, or kReturnOrigin. All views link through them.
using OriginSet = std::set<std::string>;

/// Stands for a graph's outputs. No node can have this name, as it is a Python keyword.
inline const std::string kReturnOrigin = "return";

/// In the user's program, a node is its own origin.
inline std::vector<std::string> originsOf(const Node& node) {
    return node.origins.empty() ? std::vector{node.name} : node.origins;
}

inline bool containsAny(const OriginSet& set, const std::vector<std::string>& origins) {
    return std::ranges::any_of(origins, [&](const std::string& origin) { return set.contains(origin); });
}

} // namespace fxsleuth::viewers

#pragma once

#include <map>
#include <string>

namespace fxsleuth::viewers {

/// What one pane says about a node of the graph that it shows.
struct Tint {
    enum class Kind { Added, Removed, Rewritten, Delegated, Fallback };

    Kind kind = Kind::Added;
    /// Of a delegated node, counted from 0.
    int partition = 0;

    bool operator==(const Tint&) const = default;
};

/// By the node's own name, not by its origins.
using Tints = std::map<std::string, Tint>;

} // namespace fxsleuth::viewers

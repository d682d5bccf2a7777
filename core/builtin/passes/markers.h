#pragma once

#include "core/graph/graph.h"

/// The `mark_tensor` calls at the borders of a pattern. Each is the identity of its first argument.
namespace fxsleuth::builtin {

/// Delegates know this name. Its operands are query, key and value as [batch, length, heads, size], and an
/// optional mask that is added to the scores.
inline constexpr std::string_view kAttentionComposite = "odml.scaled_dot_product_attention";
inline constexpr int64_t kAttentionMaskPosition = 3;

struct Marker {
    std::string name;
    /// The same for all markers of one pattern.
    std::string id;
    int64_t position = 0;
    bool isInput = false;
};

/// Empty for another node, and for a marker with malformed arguments.
std::optional<Marker> readMarker(const Node& node);
/// What fxsleuth.save stored in an output's marker. Throws Error if that is damaged.
ArgumentDict readAttributes(const Node& marker);

} // namespace fxsleuth::builtin

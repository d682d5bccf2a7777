#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::builtin {

/// Recognises a primitive or a LiteRT kernel that repeats an earlier one. Neither has effects.
class DuplicateFinder {
public:
    /// The result of the earlier node. The node must have one result.
    std::optional<std::string> findOrAdd(const Graph& graph, const Node& node);

private:
    std::unordered_map<std::string, std::string> m_results;
};

} // namespace fxsleuth::builtin

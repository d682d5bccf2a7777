#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::cli {

/// What `inspect` says about a graph, as text or as JSON.
struct Overview {
    /// An input or an output.
    struct Slot {
        std::string name;
        std::string kind;
        std::string target;
        /// Null for a literal, whose value is then in `literal`. It points into the graph.
        const ValueType* type = nullptr;
        std::string literal;
        bool isPersistent = true;
    };

    std::vector<Slot> inputs; ///< Without the weights.
    std::vector<Slot> weights;
    std::vector<Slot> outputs;
    size_t weightBytes = 0;
    /// The commonest first, counting the nodes of subgraphs too.
    std::vector<std::pair<std::string, size_t>> operators;
};

Overview overviewOf(const Graph& graph);

} // namespace fxsleuth::cli

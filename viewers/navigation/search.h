#pragma once

#include "core/converter/converter.h"
#include "viewers/navigation/indexed_graph.h"
#include "viewers/navigation/query.h"

namespace fxsleuth::viewers {

/// Where to search.
struct Haystack {
    std::shared_ptr<const IndexedGraph> model;
    std::shared_ptr<const std::vector<Stage>> stages = std::make_shared<std::vector<Stage>>();
    bool includesModel = true;
    /// Positions in `stages`, in order.
    std::vector<int> includedStages;
};

/// A node, an input or a weight, or a line of a stage that exists only as text. It points into its haystack.
struct Hit {
    static constexpr int kModel = -1;

    int stage = kModel;
    /// The graph that holds it, which may be the body of a node. Null for a line.
    const Graph* graph = nullptr;
    // Exactly one of these three is set.
    const Node* node = nullptr;
    const Input* input = nullptr;
    const Line* line = nullptr;
    /// The top-level node that is it, holds it, or is the first to read it as a weight.
    const Node* owner = nullptr;
    std::vector<std::string> origins;
};

struct SearchResult {
    Haystack haystack;
    /// Stage by stage. What a stage only inherits from one that was searched before it is not listed again.
    std::vector<Hit> hits;
    OriginSet origins;
};

/// Throws Cancelled, or Error for a pattern that is too slow or a search that outlasts `patience`.
SearchResult search(const Query& query, const Haystack& haystack, const std::stop_token& stop = {},
                    Seconds patience = Seconds(30));

} // namespace fxsleuth::viewers

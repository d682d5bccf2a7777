#pragma once

#include "viewers/navigation/indexed_graph.h"
#include "viewers/selection_model.h"

#include <variant>

namespace fxsleuth::viewers {

/// What the details panel says, as rich text.
struct DetailsPage {
    struct Select {
        OriginSet origins;
        Pick pick;
    };
    struct Inspect {
        std::string value;
    };
    struct ShowSource {
        std::string origin;
        /// A position in sourceStack.
        size_t frame = 0;
    };
    struct FindOperator {
        std::string op;
    };
    using Link = std::variant<Select, Inspect, ShowSource, FindOperator>;

    QString html;
    /// An anchor's address is a position in this list, so no text from a model gets into one.
    std::vector<Link> links;
};

struct DetailsRequest {
    std::shared_ptr<const IndexedGraph> model;
    OriginSet selected;
    /// Null unless nodes were picked in another graph than the model's.
    std::shared_ptr<const IndexedGraph> stage;
    StageLabel stageLabel;
    std::vector<std::string> picked;
    /// Whether sections stand side by side.
    bool isWide = true;
    /// Whether there are values to inspect besides the weights.
    bool hasActivations = true;
};

/// Describes the selection, or with none the whole model.
DetailsPage makeDetailsPage(const DetailsRequest& request);

} // namespace fxsleuth::viewers

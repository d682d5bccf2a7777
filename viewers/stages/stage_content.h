#pragma once

#include "viewers/stages/line_diff.h"
#include "viewers/stages/stage_series.h"
#include "viewers/structure/delegates.h"

#include <stop_token>

namespace fxsleuth::viewers {

struct ContentRequest {
    SharedStage stage;
    /// If set, the stage is shown as a diff against it.
    SharedStage baseline;
    /// Whether the converter says that the two are the same. They may still be written differently.
    bool equalsBaseline = false;
    std::shared_ptr<const ModuleTree> model;
    /// Whether `model` draws this very stage.
    bool isModel = false;
    bool wantsGraph = false;

    /// A stage that exists only as text is shown so, as is a diff against one.
    bool givesGraph() const { return wantsGraph && stage->graph && (!baseline || baseline->graph); }
    bool operator==(const ContentRequest&) const = default;
};

/// A place that the user can step to: a node of a graph, or rows of a listing.
struct Stop {
    std::string node;
    int firstRow = 0;
    int lastRow = 0;
};

/// A stage, ready for a view.
struct StageContent {
    /// Null if it is a listing.
    std::shared_ptr<const ModuleTree> tree;
    Tints tints;
    Listing listing;

    std::optional<DiffCounts> changes;
    Delegation delegation;
    /// The changes of a diff, and otherwise the fallbacks.
    std::vector<Stop> stops;
};

/// Takes long for a large graph. Throws Cancelled.
StageContent prepareContent(const ContentRequest& request, const std::stop_token& stop = {});

} // namespace fxsleuth::viewers

#pragma once

#include "core/converter/converter.h"
#include "viewers/module_tree.h"

namespace fxsleuth::viewers {

using SharedStage = std::shared_ptr<const Stage>;

/// What a pane can step through.
struct StageSeries {
    /// The first stage as a graph, which all the others link to.
    std::shared_ptr<const ModuleTree> model;
    std::vector<SharedStage> stages;
    /// They are an artifact's listing and sections, not the steps of a conversion.
    bool arePages = false;
    /// What comes after those that finished: the stage that failed, or the one that runs.
    std::string failedStage;
    std::optional<std::string> runningStage;
    /// What holds for all the stages of the conversion.
    std::string note;

    bool operator==(const StageSeries&) const = default;
};

/// A stage in a form that outlasts its conversion. With no name, it is a conversion's last, or the first page.
struct StageName {
    std::string name;
    /// A pass can run several times.
    int occurrence = 0;

    bool operator==(const StageName&) const = default;
};

} // namespace fxsleuth::viewers

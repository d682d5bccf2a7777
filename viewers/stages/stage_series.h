#pragma once

#include "core/converter/converter.h"
#include "viewers/structure/module_tree.h"

namespace fxsleuth::viewers {

using SharedStage = std::shared_ptr<const Stage>;

/// What a pane can step through.
struct StageSeries {
    /// Pages are an artifact's listing and sections.
    enum class Kind { ModelAlone, Conversion, Pages };

    Kind kind = Kind::ModelAlone;
    /// The first stage as a graph, which all the others link to.
    std::shared_ptr<const ModuleTree> model;
    std::vector<SharedStage> stages;
    /// What comes after those that finished: the stage that failed, or the one that runs.
    std::string failedStage;
    std::optional<std::string> runningStage;
    /// What holds for all the stages of the conversion.
    std::string note;

    bool operator==(const StageSeries&) const = default;
};

/// A stage in a form that outlasts its conversion.
struct StageName {
    std::string name;
    /// A pass can run several times.
    int occurrence = 0;
};

StageName nameOfStage(const StageSeries& series, int stage);
/// If the series has no such stage: the last of a conversion that has ended, and otherwise the first.
int findStage(const StageSeries& series, const StageName& name);
/// The nearest stage before it in the same form, graph or text; null if there is none.
SharedStage stageBefore(const StageSeries& series, int stage);

} // namespace fxsleuth::viewers

#include "viewers/stages/stage_series.h"

namespace fxsleuth::viewers {

StageName nameOfStage(const StageSeries& series, int stage) {
    const std::string& name = series.stages.at(stage)->name;
    const auto earlier = std::count_if(series.stages.begin(), series.stages.begin() + stage,
                                       [&](const SharedStage& other) { return other->name == name; });
    return {name, static_cast<int>(earlier)};
}

int findStage(const StageSeries& series, const StageName& name) {
    const auto count = static_cast<int>(series.stages.size());
    for (int stage = 0, seen = 0; stage < count; ++stage) {
        if (series.stages[stage]->name == name.name && seen++ == name.occurrence)
            return stage;
    }
    return series.kind == StageSeries::Kind::Conversion && !series.runningStage ? count - 1 : 0;
}

SharedStage stageBefore(const StageSeries& series, int stage) {
    const bool isText = !series.stages.at(stage)->graph;
    while (stage-- > 0) {
        if (!series.stages[stage]->graph == isText)
            return series.stages[stage];
    }
    return nullptr;
}

} // namespace fxsleuth::viewers

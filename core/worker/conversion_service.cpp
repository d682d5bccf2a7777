#include "core/worker/conversion_service.h"

#include "core/builtin/pipeline/pipeline.h"
#include "core/converter/messages.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace fxsleuth {

Json serveConvert(const Json& request, const Worker::EventHandler& sendEvent) {
    std::vector<Model> models{Model::fromRequest(request.at("model"))};
    const ConverterSettings settings = messages::decodeSettings(request.at("settings"));
    for (const Json& other : request.value("other_models", Json::array()))
        models.push_back(Model::fromRequest(other));
    std::vector<const Program*> programs;
    programs.reserve(models.size());
    for (const Model& model : models)
        programs.push_back(&model.program());

    int stagesWritten = 0;
    bool hasStage = false;
    // Everything leaves as it happens, so that the caller keeps it if a later stage crashes.
    builtin::PipelineObserver observer{
        .onStageStarted = [&](const std::string& stage) { sendEvent({{"started", stage}}); },
        .onWarning = [&](const std::string& warning) { sendEvent({{"warning", warning}}); },
        .onRestart =
            [&] {
                hasStage = false;
                sendEvent({{"restarted", true}});
            },
    };
    const fs::path stagesFolder = request.value("stages_folder", "");
    if (!stagesFolder.empty()) {
        observer.onStageFinished = [&](const Stage& stage) {
            fs::path file;
            if (stage.changedSomething || !hasStage)
                file = stagesFolder / fmt::format("stage-{}.pt2", stagesWritten++);
            hasStage = true;
            sendEvent({{"finished", messages::encode(stage, file)}});
        };
    }
    const std::optional<Failure> failure = builtin::convert(
        programs, settings, request.at("artifact").get<std::string>(), observer,
        request.value("durable", false) ? AtomicFile::Durability::Synced : AtomicFile::Durability::Scratch);
    return failure ? Json{{"failure", messages::encode(*failure)}} : Json::object();
}

} // namespace fxsleuth

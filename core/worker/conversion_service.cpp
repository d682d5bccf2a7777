#include "core/worker/conversion_service.h"

#include "core/builtin/pipeline.h"
#include "core/converter/messages.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace fxsleuth {

Json serveConvert(const Json& request, const Worker::EventHandler& sendEvent) {
    const Model model = Model::fromRequest(request.at("model"));
    // Everything leaves as it happens, so that the caller keeps it if a later stage crashes.
    builtin::PipelineObserver observer{
        .onStageStarted = [&](const std::string& stage) { sendEvent({{"started", stage}}); },
        .onWarning = [&](const std::string& warning) { sendEvent({{"warning", warning}}); },
    };
    const fs::path stagesFolder = request.value("stages_folder", "");
    int stagesWritten = 0;
    if (!stagesFolder.empty()) {
        observer.onStageFinished = [&](const Stage& stage) {
            fs::path file;
            if (stage.changedSomething || stagesWritten == 0)
                file = stagesFolder / fmt::format("stage-{}.pt2", stagesWritten++);
            sendEvent({{"finished", messages::encode(stage, file)}});
        };
    }
    const std::optional<Failure> failure =
        builtin::convert(model.program(), messages::decodeSettings(request.at("settings")),
                         request.at("artifact").get<std::string>(), observer);
    return failure ? Json{{"failure", messages::encode(*failure)}} : Json::object();
}

} // namespace fxsleuth

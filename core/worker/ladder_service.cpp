#include "core/worker/ladder_service.h"

#include "core/builtin/pipeline/emit.h"
#include "core/builtin/pipeline/pass_selection.h"
#include "core/builtin/pipeline/pipeline.h"
#include "core/builtin/pipeline/run_stage.h"
#include "core/converter/messages.h"
#include "core/process/data_transfer.h"
#include "core/support/error.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {

Json serveLadder(const Json& request) {
    const Model model = Model::fromRequest(request.at("model"));
    const Program& program = model.program();
    const ConverterSettings settings = messages::decodeSettings(request.at("settings"));
    const std::vector<Tensor> inputs = tensorsIn(importData(request.at("inputs")));
    const fs::path folder = request.at("folder").get<std::string>();
    const bool wantsAll = request.at("all");
    Json rungs = Json::array();

    const auto addRung = [&](const Stage& stage) {
        // Only the Circle runtime takes what follows, and it runs the artifact.
        if (settings.writesCircle() && builtin::hasReached(stage.name, "adapt-to-circle"))
            return;
        if (wantsAll ? !stage.changedSomething : stage.name != settings.builtin.lastPass)
            return;
        Json& rung = rungs.emplace_back(Json{{"name", stage.name}});
        const fs::path file = folder / stage.name;
        try {
            if (builtin::hasReached(stage.name, "lower")) {
                const builtin::FileFormat format{.hasChannelsLastIo = settings.builtin.hasChannelsLastIo};
                builtin::writeTflite(builtin::layOutPrograms({&program}, {*stage.graph}, format), file);
                rung["artifact"] = file.string();
            } else {
                const std::vector<Tensor> outputs = builtin::runOnLibTorch(stage, program, settings, inputs);
                rung["outputs"] = exportData({outputs.begin(), outputs.end()}, file);
            }
        } catch (const Error& error) {
            rung["failure"] =
                messages::encode(Failure{.stage = "run", .type = "error", .message = error.what()});
        }
    };
    const std::optional<Failure> failure =
        builtin::convert(program, settings, folder / "artifact",
                         {.onStageFinished = addRung, .onRestart = [&] { rungs.clear(); }});
    if (failure)
        throw Error("the conversion failed when it was repeated, in {}", failure->stage);
    return {{"rungs", std::move(rungs)}};
}

} // namespace fxsleuth

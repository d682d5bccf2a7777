#include "core/converter/messages.h"

#include "core/converter/external_stages.h"
#include "core/converter/log_clues.h"
#include "core/converter/stage_file.h"
#include "core/process/data_transfer.h"
#include "core/support/error.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::messages {
namespace {

Stage decodeStage(const Json& message, const std::vector<Stage>& earlier) {
    Stage stage{.name = message.at("name"),
                .changedSomething = message.at("changed"),
                .duration = Seconds(message.at("seconds").get<double>())};
    if (message.contains("graph"))
        stage.graph = readStageGraph(message["graph"]);
    else if (message.contains("graph_json") || message.contains("artifact"))
        readExternalStage(message, stage);
    else if (!stage.changedSomething && !earlier.empty())
        stage.graph = earlier.back().graph;
    for (const Json& line : message.value("text", Json::array()))
        stage.text.push_back({line.at("text"), line.at("node"), line.at("origins")});
    return stage;
}

} // namespace

Json encode(const ConverterSettings& settings) {
    const BuiltinOptions& builtin = settings.builtin;
    return {{"name", settings.name},
            {"precision", settings.precision},
            {"channels_last_io", builtin.hasChannelsLastIo},
            {"composites", builtin.keepsComposites},
            {"fixed_sizes", builtin.fixesSizes},
            {"disabled_passes", builtin.disabledPasses},
            {"last_pass", builtin.lastPass}};
}

ConverterSettings decodeSettings(const Json& message) {
    return {.name = message.at("name"),
            .precision = message.at("precision"),
            .builtin = {.hasChannelsLastIo = message.at("channels_last_io"),
                        .keepsComposites = message.at("composites"),
                        .fixesSizes = message.at("fixed_sizes"),
                        .disabledPasses = message.at("disabled_passes"),
                        .lastPass = message.at("last_pass")}};
}

Json encode(const Failure& failure) {
    return {{"stage", failure.stage},
            {"type", failure.type},
            {"message", failure.message},
            {"nodes", failure.nodes},
            {"op", failure.op}};
}

Failure decodeFailure(const Json& message, Failure::Kind kind, const std::string& log) {
    return {.kind = kind,
            .stage = message.at("stage"),
            .type = message.at("type"),
            .message = message.at("message"),
            .nodes = message.value("nodes", std::vector<std::string>()),
            .op = message.value("op", ""),
            .log = log,
            .frames = message.value("frames", std::vector<std::string>()),
            .wasWorkerLost = message.at("type") == "MemoryError"};
}

Failure failureOf(const WorkerLost& lost, std::string_view subject, Failure::Kind kind,
                  const std::string& stage) {
    // Only this tells one abort from another.
    const std::string_view reason = lost.exit.name() == "SIGABRT" ? findFatalLine(lost.log) : "";
    return {.kind = kind,
            .stage = stage,
            .type = lost.exit.name(),
            .message =
                fmt::format("{} {}{}{}", subject, lost.exit.describe(), reason.empty() ? "" : ": ", reason),
            .log = lost.log,
            .wasWorkerLost = true};
}

Json encode(const Stage& stage, const fs::path& file) {
    Json message{
        {"name", stage.name}, {"changed", stage.changedSomething}, {"seconds", stage.duration.count()}};
    if (!file.empty() && stage.graph)
        message["graph"] = writeStageGraph(*stage.graph, file);
    for (const Line& line : stage.text)
        message["text"].push_back({{"text", line.text}, {"node", line.node}, {"origins", line.origins}});
    return message;
}

Conversion runConversion(Worker& worker, const Json& message, const Artifact& artifact,
                         const ConvertRequest& request, const Limits& limits) {
    Conversion conversion;
    std::string currentStage = "load";
    const auto onEvent = [&](const Json& event) {
        if (event.contains("started")) {
            currentStage = event["started"];
            if (request.onStage)
                request.onStage(currentStage);
        } else if (event.contains("finished")) {
            try {
                conversion.stages.push_back(decodeStage(event["finished"], conversion.stages));
            } catch (const Error& error) {
                const std::string name = event["finished"].at("name");
                conversion.warnings.push_back(
                    fmt::format("the stage {} is unavailable: {}", name, error.what()));
            }
            if (request.onStagesFinished)
                request.onStagesFinished(conversion.stages);
        } else if (event.contains("restarted")) {
            conversion = {};
        } else {
            conversion.warnings.push_back(event.at("warning"));
        }
    };
    try {
        const Json reply = worker.call(message, limits, onEvent);
        if (reply.contains("failure"))
            conversion.failure = decodeFailure(reply["failure"], Failure::Kind::Convert, worker.log());
        else
            conversion.artifact = artifact;
    } catch (const WorkerLost& lost) {
        conversion.failure = failureOf(lost, "the converter", Failure::Kind::Convert, currentStage);
    }
    return conversion;
}

Execution runArtifact(Worker& worker, std::string_view subject, const fs::path& artifact,
                      const RunRequest& request, const Json& extra, const Limits& limits) {
    const ScratchFolder folder;
    Json message{
        {"command", "run"},
        {"artifact", artifact.string()},
        {"method", request.method},
        {"inputs", exportData({request.inputs.begin(), request.inputs.end()}, folder.path() / "inputs")},
        {"output_count", request.outputCount},
        {"outputs_file", (folder.path() / "outputs").string()}};
    message.update(extra);
    try {
        const Json reply = worker.call(message, limits);
        return decodeExecution(reply, worker.log());
    } catch (const WorkerLost& lost) {
        return {.failure = failureOf(lost, subject, Failure::Kind::Run, "run")};
    }
}

Execution decodeExecution(const Json& message, const std::string& log) {
    if (message.contains("failure"))
        return {.failure = decodeFailure(message["failure"], Failure::Kind::Run, log)};
    return {.outputs = tensorsIn(importData(message.at("outputs")))};
}

std::map<std::string, std::string> askVersions(Worker& worker, const Limits& limits) {
    try {
        return worker.call({{"command", "versions"}}, limits);
    } catch (const WorkerLost& lost) {
        throw Error("a worker {} when asked for its versions; check the installation", lost.what());
    }
}

} // namespace fxsleuth::messages

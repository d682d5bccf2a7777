#include "core/converter/messages.h"

#include "core/converter/external_stages.h"
#include "core/converter/log_clues.h"
#include "core/graph/name_pool.h"
#include "core/process/data_transfer.h"
#include "core/pt2/pt2.h"
#include "core/support/error.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::messages {
namespace {

// Enough for shapes, axes and scalars, which a reader of the stage wants to see.
constexpr size_t kMaxStageWeightBytes = 1024;

/// At any depth, each before those inside it.
void collectBodies(const Graph& graph, std::vector<std::shared_ptr<const Graph>>& bodies) {
    for (const Node& node : graph.nodes) {
        for (const NamedArgument& argument : node.arguments) {
            if (const auto* subgraph = argument.value.as<Subgraph>()) {
                bodies.push_back(subgraph->graph);
                collectBodies(*subgraph->graph, bodies);
            }
        }
    }
}

/// A body in a .pt2 has no weights, so they travel as the last constants of the outer graph.
Json liftBodyWeights(Graph& graph) {
    std::vector<std::shared_ptr<const Graph>> bodies;
    collectBodies(graph, bodies);
    NamePool names = bodies.empty() ? NamePool() : NamePool(graph);
    Json lifted = Json::array();
    for (size_t body = 0; body < bodies.size(); ++body) {
        for (size_t i = 0; i < bodies[body]->inputs.size(); ++i) {
            const Input& input = bodies[body]->inputs[i];
            if (const Tensor* data = bodies[body]->findWeight(input.name)) {
                const std::string name = names.fresh("lifted");
                graph.addConstant(name, *data);
                lifted.push_back({{"name", name}, {"body", body}, {"input", i}, {"target", input.target}});
            }
        }
    }
    return lifted;
}

void restoreBodyWeights(Graph& graph, const Json& lifted) {
    std::vector<std::shared_ptr<const Graph>> bodies;
    collectBodies(graph, bodies);
    for (const Json& weight : lifted) {
        // The reader has just made it, and nothing else holds it.
        Graph& body = *std::const_pointer_cast<Graph>(bodies.at(weight.at("body")));
        Input& input = body.inputs.at(weight.at("input"));
        input.kind = InputKind::Constant;
        input.target = weight.at("target");
        const std::string name = weight.at("name");
        if (const auto data = graph.weights.extract(name))
            body.weights[input.name] = data.mapped();
        graph.types.erase(name);
    }
    std::erase_if(graph.inputs,
                  [&](const Input& input) { return !input.literal && !graph.types.contains(input.name); });
}

Json writeStageGraph(const Graph& graph, const fs::path& file) {
    Program program{.graph = graph};
    // Stack traces would be most of the file, and a node's origins lead to them.
    for (Node& node : program.graph.nodes)
        node.metadata = nullptr;
    // A .pt2 files weights by target, but in a stage several can come from one attribute, or from none.
    Json targets = Json::array();
    for (Input& input : program.graph.inputs)
        targets.push_back(std::exchange(input.target, input.isWeight() ? input.name : input.target));
    Json lifted = liftBodyWeights(program.graph);
    writePt2(program, file,
             {.maxWeightBytes = kMaxStageWeightBytes, .durability = AtomicFile::Durability::Scratch});
    return {{"file", file.string()}, {"targets", std::move(targets)}, {"body_weights", std::move(lifted)}};
}

std::shared_ptr<const Graph> readStageGraph(const Json& description) {
    auto graph = std::make_shared<Graph>(readPt2(description.at("file").get<std::string>()).graph);
    restoreBodyWeights(*graph, description.value("body_weights", Json::array()));
    for (size_t i = 0; i < graph->inputs.size(); ++i)
        graph->inputs[i].target = description.at("targets").at(i);
    return graph;
}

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

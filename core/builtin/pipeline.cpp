#include "core/builtin/pipeline.h"

#include "core/builtin/file/writer.h"
#include "core/builtin/passes/passes.h"
#include "core/graph/graph_index.h"
#include "core/graph/source_info.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <chrono>
#include <unordered_set>

namespace fxsleuth::builtin {
namespace {

Graph startingGraph(const Program& program) {
    Graph graph = program.graph;
    for (const Input& input : graph.inputs) {
        if (input.isWeight() && graph.findWeight(input.name) == nullptr) {
            throw Error("the model has no data for the weight {}; export it with real weights",
                        printable(input.target));
        }
    }
    for (Node& node : graph.nodes)
        node.origins = {node.name};
    return graph;
}

/// Names each refused node of the user's program once, with its reason and its source line.
Failure describeRefusals(const Program& program, const std::string& stage,
                         const std::vector<Refusal>& refusals) {
    Failure failure{.stage = stage, .type = "unsupported"};
    const GraphIndex index(program.graph);
    std::unordered_set<std::string> named;
    for (const Refusal& refusal : refusals) {
        std::string text = printable(refusal.reason);
        if (!refusal.node.origins.empty()) {
            const Node& node = program.graph.nodes[index.findNode(refusal.node.origins.front()).value()];
            if (!named.insert(node.name).second)
                continue;
            if (failure.nodes.empty())
                failure.op = node.op;
            failure.nodes.push_back(node.name);
            text = fmt::format("node {} ({}): {}", printable(node.name), printable(node.op), text);
            if (const std::optional<SourceFrame> line = userSourceLine(refusal.node))
                text += "\n  at " + printable(formatSourceLine(*line));
        }
        failure.message += (failure.message.empty() ? "" : "\n") + text;
    }
    return failure;
}

Failure internalError(const std::string& stage, const std::exception& error) {
    return {.stage = stage, .type = "internal error", .message = error.what()};
}

} // namespace

std::optional<Failure> convert(const Program& program, const ConverterSettings& settings,
                               const fs::path& artifact, const PipelineObserver& observer) {
    const auto notify = [](const auto& listener, const std::string& text) {
        if (listener)
            listener(text);
    };
    Graph graph = startingGraph(program);
    PassContext context{program, settings,
                        [&](const std::string& text) { notify(observer.onWarning, text); }};

    for (const Pass& pass : allPasses()) {
        notify(observer.onStageStarted, pass.name);
        const auto start = std::chrono::steady_clock::now();
        Stage stage{.name = pass.name};
        try {
            stage.changedSomething = pass.run(graph, context);
            if (!context.refusals.empty())
                return describeRefusals(program, pass.name, context.refusals);
            validate(graph);
        } catch (const std::exception& error) {
            return internalError(pass.name, error);
        }
        stage.duration = std::chrono::steady_clock::now() - start;
        if (observer.onStageFinished) {
            stage.graph = std::make_shared<const Graph>(graph);
            observer.onStageFinished(stage);
        }
    }

    notify(observer.onStageStarted, "emit");
    TfliteFile file;
    try {
        file = layOutTflite(graph, tensorOutputNames(program.graph));
    } catch (const Error& error) {
        return describeRefusals(program, "emit", {{{}, error.what()}});
    } catch (const std::exception& error) {
        return internalError("emit", error);
    }
    writeTflite(file, artifact);
    return std::nullopt;
}

} // namespace fxsleuth::builtin

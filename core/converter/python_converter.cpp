#include "core/converter/python_converter.h"

#include "core/converter/environments.h"
#include "core/converter/litert_blame.h"
#include "core/converter/litert_runtime.h"
#include "core/converter/messages.h"
#include "core/converter/python_worker.h"
#include "core/process/data_transfer.h"
#include "core/pt2/pt2.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {
namespace {

bool isPipeline(const ExternalConverter& entry) {
    return entry.environment.empty();
}

fs::path choosePython(const ExternalConverter& entry, const ConverterSettings& settings) {
    if (!settings.python.empty())
        return settings.python;
    if (isPipeline(entry))
        return "python3";
    if (const auto python = environments::installedPython(entry))
        return *python;
    throw Error("{} is not installed; run `{}`, or name a Python that has it with --python", entry.name,
                environments::remedy(entry, {}));
}

Command workerCommand(const ExternalConverter& entry, const ConverterSettings& settings) {
    Command command =
        pythonWorkerCommand(choosePython(entry, settings), fmt::format("converters.{}", entry.module),
                            isPipeline(entry) || !settings.python.empty());
    if (isPipeline(entry)) {
        mapFile(settings.name); // Says why, if it cannot be read.
        command.arguments.push_back(fs::absolute(settings.name));
    }
    return command;
}

/// An artifact has no place for nesting or for values that export fixed, and converters differ on both.
Program withFlatSignature(Program program) {
    Graph& graph = program.graph;
    if (program.exampleInputs) {
        std::vector<Datum> kept;
        auto example = program.exampleInputs->begin();
        for (const Input* input : graph.userInputs()) {
            if (const Datum& value = *example++; !input->literal)
                kept.push_back(value);
        }
        program.exampleInputs = std::move(kept);
    }
    std::erase_if(graph.inputs, [](const Input& input) { return input.literal.has_value(); });
    std::erase_if(graph.outputs, [](const Output& output) { return output.value.as<ValueRef>() == nullptr; });
    program.convention.reset();
    return program;
}

void requireTensorInputs(const Model& model) {
    model.requireRunnable();
    for (const Input* input : model.graph().userInputs()) {
        if (!input->literal && !model.graph().typeOf(input->name).isTensor()) {
            throw Error("the input {} is a dynamic number, and fxsleuth feeds these converters only tensors; "
                        "export it as a tensor or as a fixed number",
                        printable(input->name));
        }
    }
}

class PythonConverter final : public Converter {
public:
    PythonConverter(const ExternalConverter& entry, const ConverterSettings& settings)
        : m_entry(entry), m_settings(settings), m_worker(settings.name, workerCommand(entry, settings)) {
        // In a process of its own, a crash of the runtime does not cost the converter's imports.
        if (entry.artifactSuffix == ".tflite")
            m_liteRt.emplace(choosePython(entry, settings), !settings.python.empty());
    }

    const ConverterSettings& settings() const override { return m_settings; }

    std::map<std::string, std::string> versions(const Limits& limits) override {
        if (!m_versions.empty())
            return m_versions;
        try {
            return m_versions = messages::askVersions(m_worker, {.stop = limits.stop});
        } catch (const Error& error) {
            if (isPipeline(m_entry))
                throw;
            const std::string_view cause = error.what();
            throw Error("{}; run `{}`", cause.substr(0, cause.rfind("; ")),
                        environments::remedy(m_entry, m_settings.python));
        }
    }

    std::optional<TorchRelease> torchRelease(const Limits& limits) override {
        return TorchRelease::parse(versions(limits).at("torch"));
    }

    void warmUpRuntime() override {
        if (m_liteRt)
            m_liteRt->warmUp();
    }

    Conversion convert(const Model& model, const ConvertRequest& request, const Limits& limits) override {
        requireMethodsFit(settings().name, model.allMethods().size());
        const auto folder = std::make_shared<const ScratchFolder>();
        const ScratchFolder transfers;
        Artifact artifact{folder->path() / fmt::format("{}{}", request.artifactStem, m_entry.artifactSuffix),
                          folder};
        Json message = describeJob(model, transfers, artifact.path, request.tracesOrigins, limits);
        if (request.captureStages)
            message["stages_folder"] = transfers.path().string();
        if (m_liteRt && request.tracesOrigins)
            m_blame = {artifact.path, model.graph(), LiteRtBlame::Naming::Stamps};

        Conversion conversion = messages::runConversion(m_worker, message, artifact, request, limits);
        if (conversion.failure)
            blameOperator(model.graph(), *conversion.failure);
        for (const fs::path& file : fs::directory_iterator(folder->path())) {
            if (conversion.artifact && file != artifact.path)
                conversion.artifact->dataFiles.push_back(file);
        }
        return conversion;
    }

    Execution run(const Artifact& artifact, const RunRequest& request, const Limits& limits) override {
        if (m_liteRt) {
            Execution execution = m_liteRt->run(artifact.path, request, limits);
            if (execution.failure)
                m_blame.apply(artifact.path, *execution.failure);
            return execution;
        }
        versions(limits);
        return messages::runArtifact(m_worker, "the runtime", artifact.path, request, Json::object(), limits);
    }

    std::vector<Rung> climb(const Model* model, const Artifact& artifact, const RunRequest& request,
                            const Limits& limits) override {
        std::vector<Rung> rungs =
            model != nullptr ? runStages(*model, artifact, limits) : std::vector<Rung>();
        if (m_liteRt)
            rungs.push_back(m_liteRt->runWithoutDelegate(artifact.path, request, limits));
        return rungs;
    }

private:
    std::vector<Rung> runStages(const Model& model, const Artifact& artifact, const Limits& limits) {
        const ScratchFolder folder;
        const ScratchFolder results;
        Json message = describeJob(model.withOtherMethods({}), folder,
                                   folder.path() / artifact.path.filename(), false, limits);
        message["rungs_folder"] = results.path().string();
        std::vector<Rung> rungs;
        const auto onEvent = [&](const Json& event) {
            if (event.contains("rung"))
                rungs.push_back({event["rung"], messages::decodeExecution(event, {})});
        };
        try {
            m_worker.call(message, limits, onEvent);
        } catch (const WorkerLost& lost) {
            throw Error("the converter {} while its stages were run", lost.what());
        }
        return rungs;
    }

    /// torch.export.load unpickles and evaluates what it reads, so the worker gets only files that we wrote.
    Json describeJob(const Model& model, const ScratchFolder& folder, const fs::path& artifact,
                     bool tracesOrigins, const Limits& limits) {
        const std::vector<Model> methods = model.allMethods();
        std::ranges::for_each(methods, requireTensorInputs);
        const TorchRelease release = torchRelease(limits).value();
        Json programs = Json::array();
        for (const Model& method : methods) {
            fs::path path = method.path();
            if (!method.isOursFor(release)) {
                method.requireUnchanged();
                path = folder.path() / fmt::format("program-{}.pt2", programs.size());
                writePt2(withFlatSignature(method.program()), path,
                         {.durability = AtomicFile::Durability::Scratch, .release = release});
            }
            programs.push_back(
                {{"method", methods.size() > 1 ? method.program().method : ""}, {"path", path.string()}});
        }
        Json nodes = Json::array();
        for (size_t i = 0; tracesOrigins && i < model.graph().nodes.size(); ++i)
            nodes.push_back(model.graph().nodes[i].name);
        const OperatorSources& operators = model.options().operators;
        return {{"command", "convert"},
                {"programs", programs},
                {"nodes", nodes},
                {"options", m_settings.options},
                {"modules", operators.modules},
                {"libraries", operators.libraries},
                {"artifact", artifact.string()}};
    }

    static void blameOperator(const Graph& graph, Failure& failure) {
        if (failure.nodes.empty())
            return;
        if (const auto node = std::ranges::find(graph.nodes, failure.nodes[0], &Node::name);
            node != graph.nodes.end())
            failure.op = node->op;
    }

    const ExternalConverter& m_entry;
    ConverterSettings m_settings;
    Worker m_worker;
    std::optional<LiteRtRuntime> m_liteRt;
    LiteRtBlame m_blame;
    std::map<std::string, std::string> m_versions;
};

} // namespace

std::unique_ptr<Converter> makePythonConverter(const ExternalConverter& entry,
                                               const ConverterSettings& settings) {
    return std::make_unique<PythonConverter>(entry, settings);
}

} // namespace fxsleuth

#include "core/converter/builtin_stages.h"

#include "core/artifact/artifact.h"
#include "core/converter/litert_runtime.h"
#include "core/converter/messages.h"
#include "core/process/data_transfer.h"
#include "core/process/libtorch_worker.h"
#include "core/support/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace fxsleuth {
namespace {

class StagedConverter final : public Converter {
public:
    explicit StagedConverter(std::unique_ptr<Converter> builtin)
        : m_builtin(std::move(builtin)), m_worker("the built-in converter", libTorchWorkerCommand()) {}

    const ConverterSettings& settings() const override { return m_builtin->settings(); }
    std::map<std::string, std::string> versions(const Limits& limits) override {
        return m_builtin->versions(limits);
    }
    void warmUpRuntime() override { m_builtin->warmUpRuntime(); }

    Conversion convert(const Model& model, const ConvertRequest& request, const Limits& limits) override {
        std::erase_if(m_texts, [](const auto& entry) { return entry.second.folder.expired(); });
        Conversion conversion = m_builtin->convert(model, request, limits);
        const std::optional<Artifact>& artifact = conversion.artifact;
        if (artifact && !settings().builtin.lastPass.empty() && !artifactFormatOf(mapFile(artifact->path)))
            m_texts.insert_or_assign(artifact->path, Text{model, artifact->folder});
        return conversion;
    }

    Execution run(const Artifact& artifact, const RunRequest& request, const Limits& limits) override {
        const auto text = m_texts.find(artifact.path);
        if (text == m_texts.end())
            return m_builtin->run(artifact, request, limits);
        const std::vector<Model> methods = text->second.model.allMethods();
        const auto named = std::ranges::find(methods, request.method,
                                             [](const Model& method) { return method.program().method; });
        try {
            return runStages(named != methods.end() ? *named : methods.front(), request, false, limits)
                .at(0)
                .execution;
        } catch (const WorkerLost& lost) {
            return {.failure = messages::failureOf(lost, "LibTorch", Failure::Kind::Run, "run")};
        }
    }

    std::vector<Rung> climb(const Model* model, const Artifact& artifact, const RunRequest& request,
                            const Limits& limits) override {
        std::vector<Rung> rungs;
        try {
            if (model != nullptr)
                rungs = runStages(*model, request, true, limits);
        } catch (const WorkerLost& lost) {
            throw Error("the worker that ran the stages {}", lost.exit.describe());
        }
        if (!m_texts.contains(artifact.path))
            std::ranges::move(m_builtin->climb(model, artifact, request, limits), std::back_inserter(rungs));
        return rungs;
    }

private:
    /// What a stage that was written as text came from.
    struct Text {
        Model model;
        std::weak_ptr<const ScratchFolder> folder;
    };

    /// All that changed something, or only the last.
    std::vector<Rung> runStages(const Model& method, RunRequest request, bool wantsAll,
                                const Limits& limits) {
        const ScratchFolder folder;
        const Json inputs =
            exportData({request.inputs.begin(), request.inputs.end()}, folder.path() / "inputs");
        const Json reply = m_worker.call({{"command", "ladder"},
                                          {"model", method.toRequest()},
                                          {"settings", messages::encode(settings())},
                                          {"inputs", inputs},
                                          {"folder", folder.path().string()},
                                          {"all", wantsAll}},
                                         limits);
        request.method.clear();
        std::vector<Rung> rungs;
        for (const Json& rung : reply.at("rungs")) {
            rungs.push_back(
                {rung.at("name"), rung.contains("artifact")
                                      ? runOnLiteRt(rung["artifact"].get<std::string>(), request, limits)
                                      : messages::decodeExecution(rung, {})});
        }
        return rungs;
    }

    /// Without the delegate, whose faults are no pass's.
    Execution runOnLiteRt(const fs::path& file, const RunRequest& request, const Limits& limits) {
        if (!m_runtime)
            m_runtime.emplace(settings().writesCircle() ? fs::path() : settings().python, true);
        return m_runtime->runWithoutDelegate(file, request, limits).execution;
    }

    std::unique_ptr<Converter> m_builtin;
    Worker m_worker;
    std::optional<LiteRtRuntime> m_runtime;
    std::map<fs::path, Text> m_texts;
};

} // namespace

std::unique_ptr<Converter> withRunnableStages(std::unique_ptr<Converter> builtin) {
    return std::make_unique<StagedConverter>(std::move(builtin));
}

} // namespace fxsleuth

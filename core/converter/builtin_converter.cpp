#include "core/converter/builtin_converter.h"

#include "core/converter/builtin_stages.h"
#include "core/converter/catalogue.h"
#include "core/converter/circle_runtime.h"
#include "core/converter/litert_blame.h"
#include "core/converter/litert_runtime.h"
#include "core/converter/messages.h"
#include "core/process/libtorch_worker.h"

#include <nlohmann/json.hpp>

#include <ranges>

namespace fxsleuth {
namespace {

class BuiltinConverter final : public Converter {
public:
    BuiltinConverter(const ConverterSettings& settings, fs::path destination)
        : m_settings(settings), m_destination(std::move(destination)),
          m_worker("the built-in converter", libTorchWorkerCommand()),
          m_runtime(settings.writesCircle() ? makeCircleRuntime(settings.python)
                                            : std::make_unique<LiteRtRuntime>(settings.python, true)) {
        // A conversion is sure to follow, so LibTorch can load while the caller opens the model.
        if (!m_destination.empty())
            m_worker.warmUp();
    }

    const ConverterSettings& settings() const override { return m_settings; }

    std::map<std::string, std::string> versions(const Limits& limits) override {
        m_runtime->warmUp();
        std::map<std::string, std::string> all = messages::askVersions(m_worker, limits);
        all.merge(m_runtime->versions(limits));
        return all;
    }

    void warmUpRuntime() override { m_runtime->warmUp(); }

    Conversion convert(const Model& model, const ConvertRequest& request, const Limits& limits) override {
        requireMethodsFit(m_settings.name, model.allMethods().size());
        const auto folder = std::make_shared<const ScratchFolder>();
        const fs::path scratch = folder->path() / fmt::format("model{}", builtinArtifactSuffix(m_settings));
        const Artifact artifact{m_destination.empty() ? scratch : m_destination, folder};
        Json message{{"command", "convert"},
                     {"model", model.toRequest()},
                     {"settings", messages::encode(m_settings)},
                     {"artifact", artifact.path.string()},
                     {"durable", !m_destination.empty()}};
        for (const Model& method : model.allMethods() | std::views::drop(1))
            message["other_models"].push_back(method.toRequest());
        if (request.captureStages)
            message["stages_folder"] = folder->path().string();
        m_blame = {artifact.path, model.graph(), LiteRtBlame::Naming::Values};

        return messages::runConversion(m_worker, message, artifact, request, limits);
    }

    Execution run(const Artifact& artifact, const RunRequest& request, const Limits& limits) override {
        Execution execution = m_runtime->run(artifact.path, request, limits);
        if (execution.failure)
            m_blame.apply(artifact.path, *execution.failure);
        return execution;
    }

    std::vector<Rung> climb(const Model* /*model*/, const Artifact& artifact, const RunRequest& request,
                            const Limits& limits) override {
        return m_runtime->climb(artifact.path, request, limits);
    }

private:
    ConverterSettings m_settings;
    fs::path m_destination;
    Worker m_worker;
    std::unique_ptr<Runtime> m_runtime;
    LiteRtBlame m_blame;
};

} // namespace

std::unique_ptr<Converter> makeBuiltinConverter(const ConverterSettings& settings,
                                                const fs::path& destination) {
    return withRunnableStages(std::make_unique<BuiltinConverter>(settings, destination));
}

std::string_view builtinArtifactSuffix(const ConverterSettings& settings) {
    return (settings.writesCircle() ? kCircleTarget : kLiteRtTarget).artifactSuffix;
}

} // namespace fxsleuth

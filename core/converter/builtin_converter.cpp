#include "core/converter/builtin_converter.h"

#include "core/converter/litert_blame.h"
#include "core/converter/litert_runtime.h"
#include "core/converter/messages.h"
#include "core/support/installation.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {
namespace {

class BuiltinConverter final : public Converter {
public:
    explicit BuiltinConverter(const ConverterSettings& settings)
        : m_settings(settings),
          m_worker("the built-in converter", {.arguments = {installation::program("fxsleuth-worker")}}),
          m_runtime(settings.python, true) {}

    const ConverterSettings& settings() const override { return m_settings; }

    std::map<std::string, std::string> versions(const Limits& limits) override {
        m_runtime.warmUp();
        std::map<std::string, std::string> all = messages::askVersions(m_worker, limits);
        all.merge(m_runtime.versions(limits));
        return all;
    }

    void warmUpRuntime() override { m_runtime.warmUp(); }

    Conversion convert(const Model& model, const ConvertRequest& request, const Limits& limits) override {
        const auto folder = std::make_shared<const ScratchFolder>();
        const Artifact artifact{folder->path() / "model.tflite", folder};
        Json message{{"command", "convert"},
                     {"model", model.toRequest()},
                     {"settings", messages::encode(m_settings)},
                     {"artifact", artifact.path.string()}};
        if (request.captureStages)
            message["stages_folder"] = folder->path().string();
        m_blame = {artifact.path, model.graph(), LiteRtBlame::Naming::Values};

        return messages::runConversion(m_worker, message, artifact, request, limits);
    }

    Execution run(const Artifact& artifact, const RunRequest& request, const Limits& limits) override {
        Execution execution = m_runtime.run(artifact.path, request, limits);
        if (execution.failure)
            m_blame.apply(artifact.path, *execution.failure);
        return execution;
    }

    std::vector<Rung> climb(const Model* /*model*/, const Artifact& artifact, const RunRequest& request,
                            const Limits& limits) override {
        return {m_runtime.runWithoutDelegate(artifact.path, request, limits)};
    }

private:
    ConverterSettings m_settings;
    Worker m_worker;
    LiteRtRuntime m_runtime;
    LiteRtBlame m_blame;
};

} // namespace

std::unique_ptr<Converter> makeBuiltinConverter(const ConverterSettings& settings) {
    return std::make_unique<BuiltinConverter>(settings);
}

} // namespace fxsleuth

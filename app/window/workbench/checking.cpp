#include "app/window/workbench/checking.h"

#include "core/converter/catalogue.h"
#include "core/converter/registry.h"
#include "core/model/input_sets.h"
#include "minifier/arguments.h"

namespace fxsleuth::app {

namespace {

/// The converter that `chosen` names, or else the one whose runtime runs that file. Throws Error.
ConverterSettings runtimeFor(const fs::path& artifact, const ConverterSettings& chosen) {
    // A Python and options are for the converter that they were given with.
    const std::string name = converterForArtifact(artifact, chosen).name;
    return name == chosen.name ? chosen : ConverterSettings{.name = name};
}

} // namespace

std::vector<std::string> checkCommandFor(const Document& document, minifier::HuntSettings settings) {
    const fs::path& artifact = document.comparedArtifact;
    if (artifact.empty())
        return minifier::checkCommandLine(*document.model, settings);
    try {
        settings.converter = runtimeFor(artifact, settings.converter);
    } catch (const Error&) {
        // The check says what is wrong with the file.
        settings.converter = {};
    }
    std::vector<std::string> words = minifier::checkCommandLine(*document.model, settings);
    words.insert(words.end(), {"--artifact", artifact.string()});
    return words;
}

void startCheck(viewers::BackgroundJob& job, const std::shared_ptr<Document>& document,
                const minifier::HuntSettings& settings, const std::function<void(CheckNews)>& onNews) {
    document->forgetCheck();
    const auto setting = [document, onNews](auto field, auto value, CheckNews news) {
        return [=]() mutable {
            (*document).*field = std::move(value);
            onNews(news);
        };
    };
    job.start(
        [setting, settings, model = *document->model,
         artifact = document->comparedArtifact](const viewers::BackgroundJob::Context& context) {
            // The file may have been opened for another converter, which takes them all.
            if (artifact.empty())
                requireMethodsFit(settings.converter.name, model.allMethods().size());
            const std::unique_ptr<Converter> converter = makeConverter(
                artifact.empty() ? settings.converter : runtimeFor(artifact, settings.converter));
            const auto poster = [&](auto field, CheckNews news) {
                return [&, field, news](const auto& value) { context.post(setting(field, value, news)); };
            };
            Reference reference;
            const CheckOptions options{
                .upTo = model.canRun() ? Failure::Kind::Mismatch : Failure::Kind::Convert,
                .tolerance = settings.tolerance,
                .inputSets = settings.inputSets.value_or(kDefaultInputSets),
                .request = {.captureStages = true,
                            .onStage = poster(&Document::step, CheckNews::Step),
                            .onStagesFinished = poster(&Document::stagesSoFar, CheckNews::Stages)},
                .artifact = artifact,
                .climbs = true,
                .onConverted = poster(&Document::conversion, CheckNews::Stages)};
            return setting(&Document::verdict,
                           check(model, *converter, reference, options, {settings.timeout, context.stop}),
                           CheckNews::Verdict);
        },
        [setting](const QString& message) { setting(&Document::problem, message, CheckNews::Verdict)(); });
}

} // namespace fxsleuth::app

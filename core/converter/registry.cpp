#include "core/converter/registry.h"

#include "core/artifact/artifact.h"
#include "core/converter/builtin_converter.h"
#include "core/converter/circle_runtime.h"
#include "core/converter/environments.h"
#include "core/converter/python_converter.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fxsleuth {
namespace {

std::vector<std::string> namesOf(bool onlyInstalled) {
    std::vector<std::string> names{std::string(kLiteRtTarget.name)};
    if (!onlyInstalled || environments::installedPython(circleRuntimePackages()))
        names.emplace_back(kCircleTarget.name);
    for (const ExternalConverter& converter : externalConverters()) {
        if (!onlyInstalled || environments::installedPython(converter))
            names.emplace_back(converter.name);
    }
    return names;
}

/// The first is the one to use unless the user chose another.
std::vector<std::string_view> convertersThatRun(const fs::path& artifact) {
    const auto format = artifactFormatOf(mapFile(artifact));
    if (format == ArtifactFormat::Tflite)
        return {kLiteRtTarget.name, "litert-torch"};
    if (format == ArtifactFormat::Pte)
        return {"executorch", "executorch-xnnpack"};
    if (format == ArtifactFormat::Circle)
        return {"tico", kCircleTarget.name};
    if (artifact.extension() == ".onnx")
        return {"onnx"};
    throw Error("{} is not a .tflite, .pte, .circle or .onnx file; name one, or the pipeline file that runs "
                "it with -c",
                artifact.string());
}

/// The path that means the same file to a worker. A pipe or a device, such as /dev/stdout, has none.
fs::path asDestination(const fs::path& output) {
    std::error_code error;
    if (output.empty() || (fs::exists(output, error) && !fs::is_regular_file(output, error)))
        return {};
    const fs::path resolved = fs::weakly_canonical(fs::absolute(output), error);
    return error || fs::exists(output, error) != fs::exists(resolved, error) ? fs::path() : resolved;
}

} // namespace

std::vector<std::string> converterNames() {
    return namesOf(false);
}

std::vector<std::string> installedConverterNames() {
    return namesOf(true);
}

ConverterSettings converterForArtifact(const fs::path& artifact, ConverterSettings settings) {
    if (settings.name.ends_with(".py"))
        return settings;
    const std::vector<std::string_view> names = convertersThatRun(artifact);
    if (std::ranges::find(names, settings.name) == names.end())
        settings.name = names.front();
    return settings;
}

std::unique_ptr<Converter> makeConverter(const ConverterSettings& settings, const fs::path& output) {
    const ExternalConverter* external = findExternalConverter(settings.name);
    if (external == nullptr && !settings.isBuiltin()) {
        throw Error(
            "there is no converter named {}; choose from: {}, or name a pipeline file that ends in .py",
            quoteLiteral(settings.name), fmt::join(converterNames(), ", "));
    }
    // A bare name is looked up on the PATH when it starts.
    const fs::path& python = settings.python;
    std::error_code ignored;
    if (python.has_parent_path() &&
        (!fs::is_regular_file(python, ignored) || ::access(python.c_str(), X_OK) != 0))
        throw Error("{} is not a program; give --python an environment's bin/python", python.string());
    if (external == nullptr && !settings.options.empty())
        throw Error("the built-in converter takes no --option; choose another converter with -c");
    if (external != nullptr && settings.precision != Precision::Fp32)
        throw Error("--precision is for the built-in converter; pass {}'s own settings with --option",
                    settings.name);
    if (const std::vector<std::string> given = settings.builtin.toArguments();
        external != nullptr && !given.empty())
        throw Error("{} is for the built-in converter; leave it out with {}", given.front(), settings.name);
    return external != nullptr ? makePythonConverter(*external, settings)
                               : makeBuiltinConverter(settings, asDestination(output));
}

} // namespace fxsleuth

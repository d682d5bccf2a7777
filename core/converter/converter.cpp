#include "core/converter/converter.h"

#include "core/converter/catalogue.h"

#include <algorithm>

namespace fxsleuth {

std::string_view nameOf(Failure::Kind kind) {
    switch (kind) {
    case Failure::Kind::Convert: return "convert";
    case Failure::Kind::Run: return "run";
    case Failure::Kind::Mismatch: return "mismatch";
    }
    return {};
}

std::string_view nameOf(Precision precision) {
    switch (precision) {
    case Precision::Fp32: return "fp32";
    case Precision::Fp16: return "fp16";
    case Precision::Int8Dynamic: return "int8-dynamic";
    }
    return {};
}

std::vector<std::string> BuiltinOptions::toArguments() const {
    std::vector<std::string> arguments;
    if (hasChannelsLastIo)
        arguments.emplace_back("--channels-last-io");
    if (keepsComposites)
        arguments.emplace_back("--composites");
    if (fixesSizes)
        arguments.emplace_back("--fixed-sizes");
    for (const std::string& pass : disabledPasses)
        arguments.insert(arguments.end(), {"--disable-pass", pass});
    if (!lastPass.empty())
        arguments.insert(arguments.end(), {"--stop-after", lastPass});
    return arguments;
}

bool ConverterSettings::isBuiltin() const {
    return findBuiltinTarget(name) != nullptr;
}

bool ConverterSettings::writesCircle() const {
    return name == kCircleTarget.name;
}

std::vector<Line> Stage::lines() const {
    return text.empty() && graph ? printGraph(*graph) : text;
}

std::vector<std::string> ConverterSettings::toArguments() const {
    std::vector<std::string> arguments{"--converter",
                                       name.ends_with(".py") ? fs::absolute(name).string() : name};
    if (precision != Precision::Fp32)
        arguments.insert(arguments.end(), {"--precision", std::string(nameOf(precision))});
    if (!python.empty())
        arguments.insert(arguments.end(), {"--python", python.string()});
    for (const std::string& option : options)
        arguments.insert(arguments.end(), {"--option", option});
    std::ranges::copy(builtin.toArguments(), std::back_inserter(arguments));
    return arguments;
}

} // namespace fxsleuth

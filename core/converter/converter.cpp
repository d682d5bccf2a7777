#include "core/converter/converter.h"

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
    return precision == Precision::Fp16 ? "fp16" : "fp32";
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
    return arguments;
}

} // namespace fxsleuth

#include "minifier/repro/converters/calls.h"

#include "core/support/text.h"

#include <algorithm>
#include <charconv>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kPortQuantisation = R"py(

def stored(tensor, dtype, scale, zero_point):
    if scale and tensor.is_floating_point():
        tensor = ((tensor / scale).round() + zero_point).clamp(numpy.iinfo(dtype).min, numpy.iinfo(dtype).max)
    return tensor.contiguous().numpy().astype(dtype)


def real(array, scale, zero_point):
    return (array.astype("float32") - zero_point) * numpy.float32(scale) if scale else array

)py";

bool isNumber(std::string_view text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
    const bool isPaddedInteger =
        digits.size() > 1 && digits[0] == '0' && digits.find_first_of(".eE") == std::string_view::npos;
    return error == std::errc() && end == text.end() && std::isfinite(number) && !isPaddedInteger;
}

/// As the worker reads it: a Python literal, or else a string.
std::string valueSource(ScriptDraft& draft, const std::string& text) {
    if (text == "True" || text == "False" || text == "None" || isNumber(text))
        return text;
    if (text.starts_with('/') && draft.settings().anonymizes)
        return draft.userFileSource(text);
    if (text.find_first_of("[({\"'") != 0)
        return pathSource(text);
    draft.imports.standard.insert("import ast");
    return fmt::format("ast.literal_eval({})", pathSource(text));
}

} // namespace

Calls::Calls(ScriptDraft& draft, Goal goal, bool isLoaded) : draft(draft), goal(goal), isLoaded(isLoaded) {
    for (const std::string& option : draft.settings().converter.options) {
        const size_t equals = std::min(option.find('='), option.size());
        const std::string key = option.substr(0, equals);
        const std::string value = option.substr(std::min(equals + 1, option.size()));
        takeOption(key);
        options.push_back({key, value, valueSource(draft, value)});
    }
}

void Calls::add(std::string_view lines) {
    text.append(lines) += '\n';
}

void Calls::addTemporaryArtifact(std::string_view name) {
    draft.imports.standard.insert("import tempfile");
    add(fmt::format("folder = tempfile.TemporaryDirectory()\nartifact = folder.name + \"/{}\"", name));
}

std::optional<ConverterOption> Calls::takeOption(std::string_view key) {
    const auto found = std::ranges::find(options, key, &ConverterOption::key);
    if (found == options.end())
        return std::nullopt;
    ConverterOption option = std::move(*found);
    options.erase(found);
    return option;
}

std::string Calls::keywordArguments() const {
    std::string source;
    for (const ConverterOption& option : options)
        source += ", " + keywordSource(option.key, option.source);
    return source;
}

bool Calls::isQuantised() const {
    return draft.hasNode([](const Node& node) { return node.op.starts_with("quantized_decomposed."); });
}

std::vector<Tensor> Calls::inputs() const {
    return tensorsIn(draft.failingMethod().program().exampleInputs.value_or(std::vector<Datum>()));
}

void addPortQuantisation(Calls& calls) {
    calls.addImport("import numpy");
    calls.add(kPortQuantisation);
}

} // namespace fxsleuth::minifier

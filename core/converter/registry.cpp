#include "core/converter/registry.h"

#include "core/converter/builtin_converter.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace fxsleuth {
namespace {

struct Entry {
    std::string_view name;
    std::unique_ptr<Converter> (*make)(const ConverterSettings&);
};

constexpr std::array kConverters{
    Entry{"builtin", makeBuiltinConverter},
};

} // namespace

std::vector<std::string> converterNames() {
    std::vector<std::string> names(kConverters.size());
    std::ranges::transform(kConverters, names.begin(), &Entry::name);
    return names;
}

std::unique_ptr<Converter> makeConverter(const ConverterSettings& settings) {
    const auto* entry = std::ranges::find(kConverters, settings.name, &Entry::name);
    if (entry == kConverters.end()) {
        throw Error("there is no converter named {}; choose from: {}", quoteLiteral(settings.name),
                    fmt::join(converterNames(), ", "));
    }
    // A bare name is looked up on the PATH when it starts.
    const fs::path& python = settings.python;
    std::error_code ignored;
    if (python.has_parent_path() &&
        (!fs::is_regular_file(python, ignored) || ::access(python.c_str(), X_OK) != 0))
        throw Error("{} is not a program; give --python an environment's bin/python", python.string());
    return entry->make(settings);
}

} // namespace fxsleuth

#include "core/model/operator_sources.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth {
namespace {

fs::path existingFile(const fs::path& path, std::string_view option) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored))
        throw Error("there is no file {}; check the path after {}", printable(path.string()), option);
    return fs::absolute(path);
}

} // namespace

OperatorSources OperatorSources::resolved() const {
    OperatorSources result = *this;
    for (fs::path& library : result.libraries)
        library = existingFile(library, "--load-library");
    for (std::string& module : result.modules) {
        if (module.ends_with(".py"))
            module = existingFile(module, "--import");
        else if (!std::ranges::all_of(split(module, '.'), isIdentifier))
            throw Error("--import takes a module's name or a .py file, not {}", printable(module));
    }
    return result;
}

std::vector<std::string> OperatorSources::toArguments() const {
    std::vector<std::string> arguments;
    for (const fs::path& library : libraries)
        arguments.insert(arguments.end(), {"--load-library", library.string()});
    for (const std::string& module : modules)
        arguments.insert(arguments.end(), {"--import", module});
    return arguments;
}

} // namespace fxsleuth

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/interrupt.h"
#include "app/cli/json_output.h"
#include "core/converter/circle_runtime.h"
#include "core/converter/environments.h"
#include "core/support/installation.h"
#include "core/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace fxsleuth::cli {
namespace {

constexpr const char* kCircleConverter = "builtin-circle";

ConverterState stateOf(const ExternalConverter& converter, const fs::path& usersPython) {
    ConverterState state{.name = std::string(converter.name),
                         .python = usersPython.empty() ? environments::installedPython(converter).value_or("")
                                                       : usersPython};
    for (const std::string_view package : split(converter.packages, ' '))
        state.survey.missing.emplace_back(package);
    try {
        if (!state.python.empty())
            state.survey = environments::survey(converter, state.python, !usersPython.empty());
    } catch (const Error&) {
        // A damaged environment of ours counts as missing, since installing mends it.
        if (!usersPython.empty())
            throw;
    }
    if (!state.survey.missing.empty())
        state.remedy = environments::remedy(converter, usersPython);
    return state;
}

std::string describe(const ConverterState& state) {
    if (state.name == kCircleConverter && !state.remedy.empty())
        return fmt::format("ready    to convert; to run its files too, run: {}", state.remedy);
    if (!state.remedy.empty())
        return fmt::format("missing  {}; run: {}", fmt::join(state.survey.missing, ", "), state.remedy);
    std::vector<std::string> versions;
    versions.reserve(state.survey.versions.size());
    for (const auto& [package, version] : state.survey.versions)
        versions.push_back(fmt::format("{} {}", package, version));
    return fmt::format("ready    {}", fmt::join(versions, ", "));
}

} // namespace

int convertersCommand(const Options& options) {
    std::vector<ConverterState> states{
        {.name = ConverterSettings().name,
         .survey = {.versions = {{"fxsleuth", std::string(installation::version())}}}}};
    states.push_back(stateOf(circleRuntimePackages(), options.settings.converter.python));
    states.back().name = kCircleConverter;
    for (const ExternalConverter& converter : externalConverters())
        states.push_back(stateOf(converter, options.settings.converter.python));
    if (options.json) {
        printVerbatim(convertersJson(states));
        return kExitDone;
    }
    for (const ConverterState& state : states)
        printLine(fmt::format("{:<19} {}", state.name, describe(state)));
    return kExitDone;
}

int operatorsCommand(const Options& options) {
    Worker worker("the built-in converter", {.arguments = {installation::program("fxsleuth-worker")}});
    const std::map<std::string, std::vector<std::string>> families =
        worker.call({{"command", "operators"}}, {});
    if (options.json) {
        printVerbatim(operatorsJson(families));
        return kExitDone;
    }
    for (const auto& [family, operators] : families) {
        for (const std::string& op : operators)
            printLine(fmt::format("{:<10} {}", family, op));
    }
    return kExitDone;
}

int installCommand(const Options& options) {
    if (!options.settings.converter.python.empty())
        throw Error("fxsleuth installs nothing into your own Python; leave out --python");
    std::vector<const ExternalConverter*> chosen;
    for (const std::string& name : options.convertersToInstall) {
        chosen.push_back(
            findExternalConverter(name == kCircleConverter ? circleRuntimePackages().name : name));
        if (chosen.back() == nullptr || chosen.back()->environment.empty())
            throw Error("{} is not a converter that can be installed; `fxsleuth converters` lists them",
                        quoteLiteral(name));
    }
    const std::stop_token stop = stopOnInterrupt();
    std::vector<ConverterState> states;
    for (const ExternalConverter* converter : chosen) {
        const std::string folder = environments::folderOf(*converter).string();
        bool hasBegun = false;
        const auto onProgress = [&](std::string_view line) {
            if (!std::exchange(hasBegun, true))
                printNote(fmt::format("installing {} into {}; it takes a few minutes and 2 to 3 GB",
                                      converter->name, folder));
            showStatus(line);
        };
        const bool isNew = environments::install(*converter, onProgress, {.stop = stop});
        states.push_back(stateOf(*converter, {}));
        if (!options.json)
            printLine(fmt::format("{}: {} in {}", converter->name, isNew ? "installed" : "already installed",
                                  folder));
    }
    if (options.json)
        printVerbatim(convertersJson(states));
    return kExitDone;
}

} // namespace fxsleuth::cli

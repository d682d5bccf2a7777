#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/interrupt.h"
#include "app/cli/json_output.h"
#include "core/converter/environments.h"
#include "core/process/libtorch_worker.h"
#include "core/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace fxsleuth::cli {
namespace {

std::string describe(const environments::Row& row, const environments::State& state) {
    if (state.remedy.empty())
        return "ready    " + environments::describeVersions(state.survey);
    if (row.convertsWithout)
        return fmt::format("ready    to convert; to run its files too, run: {}", state.remedy);
    return fmt::format("missing  {}; run: {}", fmt::join(state.survey.missing, ", "), state.remedy);
}

} // namespace

int convertersCommand(const Options& options) {
    const std::span<const environments::Row> rows = environments::rows();
    std::vector<environments::State> states;
    for (const environments::Row& row : rows)
        states.push_back(environments::stateOf(row, options.settings.converter.python));
    if (options.json) {
        printVerbatim(convertersJson(states));
        return kExitDone;
    }
    for (size_t index = 0; index < rows.size(); ++index)
        printLine(fmt::format("{:<19} {}", rows[index].name, describe(rows[index], states[index])));
    return kExitDone;
}

int operatorsCommand(const Options& options) {
    Worker worker("the built-in converter", libTorchWorkerCommand());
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
        const auto row = std::ranges::find(environments::rows(), name, &environments::Row::name);
        if (row == environments::rows().end() || row->needs == nullptr)
            throw Error("{} is not a converter that can be installed; `fxsleuth converters` lists them",
                        quoteLiteral(name));
        chosen.push_back(findExternalConverter(row->needs->name));
    }
    const std::stop_token stop = stopOnInterrupt();
    std::vector<environments::State> states;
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
        states.push_back(environments::stateOf({std::string(converter->name), converter}, {}));
        if (!options.json)
            printLine(fmt::format("{}: {} in {}", converter->name, isNew ? "installed" : "already installed",
                                  folder));
    }
    if (options.json)
        printVerbatim(convertersJson(states));
    return kExitDone;
}

} // namespace fxsleuth::cli

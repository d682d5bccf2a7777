#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/json_output.h"
#include "app/cli/verdict_text.h"
#include "core/converter/artifact_file.h"
#include "core/converter/registry.h"
#include "core/support/claimed_folder.h"
#include "core/support/full_disk.h"
#include "core/support/text.h"

#include <algorithm>
#include <cctype>

namespace fxsleuth::cli {
namespace {

constexpr std::string_view kStageHeading = "# fxsleuth stage ";

std::string fileNameOf(size_t number, std::string stageName) {
    std::ranges::replace_if(stageName, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, '-');
    return fmt::format("{:02}-{}.txt", number, stageName);
}

/// Whether we wrote it and it still has the name that we gave it. A renamed copy is the user's.
bool isStageFile(const fs::path& path) {
    try {
        const std::string heading = fmt::format("{}{} ", kStageHeading, path.stem().string());
        return path.extension() == ".txt" && mapFile(path).text().starts_with(heading);
    } catch (const Error&) {
        return false;
    }
}

std::vector<fs::path> writeStages(const Verdict& verdict, const ClaimedFolder& folder) try {
    const StagingFolder staging(folder);
    std::vector<fs::path> files;
    for (const Stage& stage : verdict.conversion.stages) {
        const fs::path& file = files.emplace_back(folder.path() / fileNameOf(files.size() + 1, stage.name));
        writeFile(staging.path() / file.filename(),
                  fmt::format("{}{} of {}{}\n{}{}", kStageHeading, file.stem().string(), verdict.converter,
                              stage.changedSomething ? "" : ", which changed nothing",
                              stage.note.empty() ? "" : "# " + stage.note + "\n", toText(stage.lines())));
    }
    // The stages of an earlier run would pass for stages of this one.
    for (const fs::path& entry : fs::directory_iterator(folder.path())) {
        if (isStageFile(entry))
            fs::remove(entry);
    }
    for (const fs::path& file : files)
        fs::rename(staging.path() / file.filename(), file);
    return files;
} catch (const fs::filesystem_error& error) {
    failToWriteTo(folder.path(), error.code());
}

} // namespace

int convertCommand(const Options& options) {
    const std::unique_ptr<Converter> converter = makeConverter(options.settings.converter, options.output);
    const bool wantsStages = !options.stagesFolder.empty();
    refuseToOverwriteInputs(options, options.output);
    AtomicFile file(options.output);
    std::optional<ClaimedFolder> stagesFolder;
    if (wantsStages)
        stagesFolder.emplace(options.stagesFolder);
    const Model model = openModel(options);

    Verdict verdict{.converter = converter->settings().name,
                    .conversion = converter->convert(model,
                                                     {.captureStages = wantsStages,
                                                      .tracesOrigins = wantsStages,
                                                      .artifactStem = options.output.stem(),
                                                      .onStage = showStatus},
                                                     {.timeout = options.settings.timeout})};
    verdict.failure = verdict.conversion.failure;
    printWarnings(verdict.conversion.warnings);
    const auto stageFiles = wantsStages ? writeStages(verdict, *stagesFolder) : std::vector<fs::path>();
    if (verdict.conversion.artifact) {
        for (const fs::path& data : storeArtifact(*verdict.conversion.artifact, options.output, file))
            printNote(fmt::format("wrote its weights to {}", data.string()));
    }

    if (options.json) {
        printVerbatim(convertJson(verdict, options.output, stageFiles));
    } else {
        if (verdict.failure)
            printVerdict(verdict);
        else
            printLine(fmt::format("{}: wrote {} ({})", verdict.converter, options.output.string(),
                                  formatSize(fs::file_size(verdict.conversion.artifact->path))));
        if (wantsStages)
            printLine(fmt::format("wrote {} to {}", countOf(stageFiles.size(), "stage"),
                                  options.stagesFolder.string()));
    }
    return verdict.failure ? kExitNo : kExitDone;
}

} // namespace fxsleuth::cli

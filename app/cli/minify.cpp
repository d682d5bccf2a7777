#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/interrupt.h"
#include "app/cli/verdict_text.h"
#include "core/converter/registry.h"
#include "core/support/full_disk.h"
#include "core/support/text.h"
#include "minifier/export.h"
#include "minifier/hunt.h"
#include "minifier/repro/repro.h"
#include "minifier/result_json.h"
#include "minifier/trials/journal.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <malloc.h>
#include <ranges>

namespace fxsleuth::cli {
namespace {

constexpr size_t kListedNodes = 20;
constexpr size_t kListedPlaces = 4;

/// Each trial builds a graph and its text and frees them. Faulting those pages in again is a fifth of its
/// cost.
void keepFreedMemory() {
    constexpr int kLargestHeapBlock = 32 << 20;
    constexpr int kKeptBytes = 256 << 20;
    ::mallopt(M_MMAP_THRESHOLD, kLargestHeapBlock);
    ::mallopt(M_TRIM_THRESHOLD, kKeptBytes);
}

void printProgress(const minifier::Progress& progress) {
    const std::string best =
        progress.best.empty() ? "" : fmt::format("; best {} of {}", progress.best.size(), progress.modelSize);
    printNote(fmt::format("trial {} ({}): {}, {}{}", progress.trial, progress.pass,
                          countOf(progress.candidateSize, "node"), nameOf(progress.outcome), best));
}

void printPlaces(const minifier::Culprit& culprit) {
    if (culprit.places.size() < 2)
        return;
    std::vector<std::string> places;
    for (const auto& place : culprit.places | std::views::take(kListedPlaces))
        places.push_back(fmt::to_string(fmt::join(place | std::views::take(kListedPlaces), " + ")));
    printLine(fmt::format("  in {} places, of which {} tried: {}{}", culprit.places.size(),
                          culprit.placesTried, fmt::join(places, ", "),
                          culprit.places.size() > kListedPlaces ? ", ..." : ""));
}

void printCulprit(const minifier::Culprit& culprit) {
    for (size_t i = 0; i < culprit.nodes.size() && i < kListedNodes; ++i)
        printLine(fmt::format("  {}: {}", culprit.nodes[i], culprit.ops[i]));
    if (culprit.nodes.size() > kListedNodes)
        printLine(fmt::format("  and {} more", culprit.nodes.size() - kListedNodes));
    printIndented(fmt::format("fails in {}: {}", culprit.failure.stage, trim(culprit.failure.message)));
    printPlaces(culprit);
    if (culprit.diagnosis)
        std::ranges::for_each(describe(*culprit.diagnosis), printIndented);
    if (culprit.modelRecovers) {
        printIndented(fmt::format("With the reference's results in its place, the rest of the model {}.",
                                  *culprit.modelRecovers ? "is right" : "still fails; --all finds out why"));
    }
    std::ranges::for_each(describe(culprit.findings), printIndented);
    if (culprit.anonymity)
        std::ranges::for_each(describe(*culprit.anonymity), printIndented);
    if (culprit.replay)
        printIndented("Replay of repro.py: " + culprit.replay->description);
}

std::string headline(const minifier::HuntResult& result) {
    const std::string trials = countOf(result.trials, "trial");
    const std::string nodes = countOf(result.modelSize, "node");
    std::string found =
        result.culprits.size() == 1
            ? fmt::format("reduced {} to {} in {}", nodes, result.culprits[0].nodes.size(), trials)
            : fmt::format("found {} culprits among {} in {}", result.culprits.size(), nodes, trials);
    if (!result.wasCancelled && !result.ranOutOfBudget)
        return found;
    return fmt::format(
        "{}; {}, so {}; --resume goes on", found, result.wasCancelled ? "cancelled" : "out of budget",
        result.culprits.back().isFinished ? "there may be more" : "it may not be the smallest");
}

void printResult(const minifier::HuntResult& result, const fs::path& folder) {
    if (result.culprits.empty())
        printLine(result.note.starts_with(result.judge) ? result.note : result.judge + ": " + result.note);
    else
        printLine(result.judge + ": " + headline(result));
    for (size_t index = 0; index < result.culprits.size(); ++index) {
        printCulprit(result.culprits[index]);
        printLine(fmt::format("wrote {}", (folder / minifier::folderName(index)).string()));
    }
    for (const auto& [failure, size] : result.otherFailures | std::views::take(kListedNodes)) {
        printLine(fmt::format("also met, in a part of {}: {}: {}", countOf(size, "node"), failure.stage,
                              failure.message.empty() ? failure.type : firstLine(failure.message)));
    }
    if (!result.culprits.empty() && !result.note.empty())
        printLine("note: " + result.note);
}

/// Whether --resume would get further. Beside a culprit that was cut out, a note tells of an error.
bool isCutShort(const minifier::HuntResult& result) {
    const bool wasCut = !result.culprits.empty() && result.culprits[0].nodes.size() < result.modelSize;
    return result.wasCancelled || result.ranOutOfBudget || (wasCut && !result.note.empty());
}

void store(const minifier::HuntResult& result, const ClaimedFolder& folder) {
    printWarnings(minifier::exportResult(result, folder));
    // It quotes the model. It goes last, so that a failed export can be resumed.
    std::error_code ignored;
    if (result.settings.anonymizes && !isCutShort(result))
        fs::remove(folder.path() / minifier::kJournalFile, ignored);
}

} // namespace

int minifyCommand(const Options& options) try {
    const std::stop_token stop = stopOnInterrupt();
    makeConverter(options.settings.converter); // Refuses bad settings before anything is printed.
    // A new result replaces the culprits of an earlier one, and one of those may be the model.
    std::error_code ignored;
    for (const fs::path& earlier : fs::directory_iterator(options.output, ignored)) {
        for (const std::string_view name : {minifier::kProgramFile, minifier::kPassingFile}) {
            if (earlier.filename().string().starts_with("culprit-"))
                refuseToOverwriteInputs(options, earlier / name);
        }
    }
    const ClaimedFolder folder(options.output);
    minifier::finishExport(folder);
    minifier::requireExportable(options.output, options.settings.findsAll);
    keepFreedMemory();
    const Model model = openModel(options);

    minifier::HuntSettings settings = options.settings;
    settings.within = chosenNodes(model, "--within", options.within);
    settings.pinned = chosenNodes(model, "--pin", options.pinned);
    settings.journal = options.output / minifier::kJournalFile;
    const bool isResumed = settings.resumes && fs::exists(settings.journal, ignored);
    if (settings.resumes && !isResumed)
        printWarnings(
            {fmt::format("{} holds no hunt to resume, so a new one starts", options.output.string())});
    const minifier::HuntResult result =
        unlessDiskFills([&] { return minifier::hunt(model, settings, {.onTrial = printProgress}, stop); });
    printWarnings(result.warnings);
    if (result.wasCancelled && result.culprits.empty())
        throw Cancelled();
    if (isResumed && result.culprits.empty())
        printWarnings({fmt::format("{} is left as it was", options.output.string())});
    else
        store(result, folder);
    if (options.json)
        printVerbatim(minifier::resultJson(result));
    else
        printResult(result, options.output);
    if (!options.json && result.culprits.empty() && options.settings.predicate.script.empty() &&
        options.within.empty())
        printOtherConverters(options);
    return result.culprits.empty() ? kExitNo : kExitDone;
} catch (const FullDisk& error) {
    std::error_code ignored;
    if (!fs::exists(options.output / minifier::kJournalFile, ignored))
        throw;
    throw Error("{}; --resume goes on from the verdicts in {}", error.what(), options.output.string());
}

} // namespace fxsleuth::cli

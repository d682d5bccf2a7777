#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/interrupt.h"
#include "app/cli/verdict_text.h"
#include "core/converter/registry.h"
#include "core/support/text.h"
#include "minifier/export.h"
#include "minifier/hunt.h"
#include "minifier/result_json.h"

namespace fxsleuth::cli {
namespace {

constexpr size_t kListedNodes = 20;

void printProgress(const minifier::Progress& progress) {
    const std::string best =
        progress.best.empty() ? "" : fmt::format("; best {} of {}", progress.best.size(), progress.modelSize);
    printNote(fmt::format("trial {} ({}): {}, {}{}", progress.trial, progress.pass,
                          countOf(progress.candidateSize, "node"), nameOf(progress.outcome), best));
}

void printCulprit(const minifier::Culprit& culprit) {
    for (size_t i = 0; i < culprit.nodes.size() && i < kListedNodes; ++i)
        printLine(fmt::format("  {}: {}", culprit.nodes[i], culprit.ops[i]));
    if (culprit.nodes.size() > kListedNodes)
        printLine(fmt::format("  and {} more", culprit.nodes.size() - kListedNodes));
    printIndented(fmt::format("fails in {}: {}", culprit.failure.stage, trim(culprit.failure.message)));
}

void printResult(const minifier::HuntResult& result, const fs::path& folder) {
    if (result.culprits.empty())
        printLine(result.note.starts_with(result.judge) ? result.note : result.judge + ": " + result.note);
    int number = 0;
    for (const minifier::Culprit& culprit : result.culprits) {
        printLine(fmt::format("{}: reduced {} to {} in {}{}", result.judge, countOf(result.modelSize, "node"),
                              culprit.nodes.size(), countOf(result.trials, "trial"),
                              result.wasCancelled ? "; cancelled, so it may not be the smallest" : ""));
        printCulprit(culprit);
        printLine(fmt::format("wrote {}", (folder / fmt::format("culprit-{}", ++number)).string()));
    }
    if (!result.culprits.empty() && !result.note.empty())
        printLine("note: " + result.note);
}

} // namespace

int minifyCommand(const Options& options) {
    const std::stop_token stop = stopOnInterrupt();
    makeConverter(options.settings.converter); // Refuses bad settings before anything is printed.
    minifier::requireExportable(options.output);
    // A new result replaces the culprits of an earlier one, and one of those may be the model.
    std::error_code ignored;
    for (const fs::path& earlier : fs::directory_iterator(options.output, ignored)) {
        if (earlier.filename().string().starts_with("culprit-"))
            refuseToOverwriteInputs(options, earlier / "repro.pt2");
    }
    const Model model = openModel(options);

    const minifier::HuntResult result =
        minifier::hunt(model, options.settings, {.onTrial = printProgress}, stop);
    if (result.wasCancelled && result.culprits.empty())
        throw Cancelled();
    minifier::exportResult(result, options.output);
    if (options.json)
        printVerbatim(minifier::resultJson(result));
    else
        printResult(result, options.output);
    if (!options.json && result.culprits.empty() && options.settings.predicate.script.empty())
        printOtherConverters(options);
    return result.culprits.empty() ? kExitNo : kExitDone;
}

} // namespace fxsleuth::cli

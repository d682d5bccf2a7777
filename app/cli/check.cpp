#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/json_output.h"
#include "app/cli/verdict_text.h"
#include "core/converter/registry.h"
#include "core/model/input_sets.h"
#include "core/support/full_disk.h"
#include "core/support/text.h"
#include "minifier/numerics/per_node.h"
#include "minifier/selection/tester.h"

namespace fxsleuth::cli {
namespace {

/// The model, or the part that --within names.
Model openSubject(const Options& options) {
    Model model = openModel(options);
    if (options.within.empty())
        return model;
    return minifier::cutOut(model, chosenNodes(model, "--within", options.within),
                            {.timeout = options.settings.timeout});
}

Verdict checkWith(Converter& converter, const Model& model, Reference& reference, const Options& options) {
    const auto onStage = [&](const std::string& stage) {
        showStatus(converter.settings().name + ": " + stage);
    };
    const CheckOptions settings{
        .tolerance = options.settings.tolerance,
        .inputSets = options.settings.inputSets.value_or(options.within.empty() ? kDefaultInputSets : 1),
        .request = {.onStage = onStage},
        .artifact = options.artifact,
        .climbs = true};
    Verdict verdict = unlessDiskFills(
        [&] { return check(model, converter, reference, settings, {.timeout = options.settings.timeout}); });
    printWarnings(verdict.conversion.warnings);
    return verdict;
}

/// Empty unless the check got as far as comparing.
std::optional<minifier::Diagnosis> measureEachNode(const Verdict& verdict, const Model& model,
                                                   Converter& converter, Reference& reference,
                                                   const Options& options) {
    if (verdict.failure && verdict.failure->kind != Failure::Kind::Mismatch) {
        printNote("no node can be measured until the model converts and runs");
        return std::nullopt;
    }
    showStatus(converter.settings().name + ": measuring each node");
    return unlessDiskFills([&] {
        return minifier::measureAfter(verdict, model, converter, reference, options.settings.tolerance,
                                      {.timeout = options.settings.timeout});
    });
}

int checkAll(const Options& options) {
    const ConverterSettings& given = options.settings.converter;
    if (!options.artifact.empty() || !given.options.empty() || given.precision != Precision::Fp32 ||
        !given.python.empty() || !given.builtin.toArguments().empty())
        throw Error("-c all uses each installed converter as it is; leave out --artifact, --option, "
                    "--precision, --python and the built-in converter's options");
    const Model model = openSubject(options);
    Reference reference;
    std::vector<TableRow> rows;
    int exitCode = kExitDone;
    for (const std::string& name : installedConverterNames()) {
        TableRow& row = rows.emplace_back(TableRow{.verdict = {.converter = name}});
        try {
            row.verdict = checkWith(*makeConverter({.name = name}), model, reference, options);
            exitCode = std::max(exitCode, row.verdict.failure ? kExitNo : kExitDone);
        } catch (const ReferenceError&) {
            throw;
        } catch (const Error& error) {
            row.error = error.what();
            exitCode = kExitError;
        }
        if (!options.json)
            printRow(row);
    }
    if (options.json)
        printVerbatim(checkTableJson(rows));
    return exitCode;
}

int checkByPredicate(const Options& options) {
    if (options.settings.converter.name == "all")
        throw Error("--predicate and --match take one converter; name it in place of -c all");
    const Model model = openModel(options);
    const minifier::SelectionVerdict verdict = unlessDiskFills([&] {
        return minifier::SelectionTester(model, options.settings)
            .test(chosenNodes(model, "--within", options.within), std::nullopt, {});
    });
    if (verdict.trial.outcome == minifier::Outcome::Invalid)
        throw Error("{}; choose other nodes", verdict.summary);
    if (options.json) {
        printVerbatim(selectionJson(verdict));
    } else {
        printLine(verdict.summary);
        if (!verdict.trial.log.empty())
            printIndented(std::string(trim(verdict.trial.log)));
    }
    return verdict.trial.outcome == minifier::Outcome::SameFailure ? kExitNo : kExitDone;
}

} // namespace

int checkCommand(const Options& options) {
    const minifier::PredicateSettings& predicate = options.settings.predicate;
    if (predicate.kind != minifier::PredicateSettings::Kind::Auto || !predicate.match.empty())
        return checkByPredicate(options);
    if (options.perNode && (options.settings.converter.name == "all" || !options.artifact.empty()))
        throw Error(
            "--per-node converts the model again with one converter; leave out -c all and --artifact");
    if (options.settings.converter.name == "all")
        return checkAll(options);
    const std::unique_ptr<Converter> converter = makeConverter(options.settings.converter);
    const Model model = openSubject(options);
    if (options.perNode && model.allMethods().size() > 1)
        throw Error("--per-node measures one program at a time; choose one with --method");
    Reference reference;
    const Verdict verdict = checkWith(*converter, model, reference, options);
    const auto diagnosis =
        options.perNode ? measureEachNode(verdict, model, *converter, reference, options) : std::nullopt;
    const bool suggestsOthers = !verdict.failure && options.artifact.empty() && options.within.empty();
    const std::vector<std::string> others =
        suggestsOthers ? otherConverters(options) : std::vector<std::string>();
    if (options.json) {
        printVerbatim(checkJson(verdict, diagnosis, others));
    } else {
        printVerdict(verdict);
        if (diagnosis)
            printDiagnosis(*diagnosis);
        if (suggestsOthers)
            printOtherConverters(options);
    }
    return verdict.failure ? kExitNo : kExitDone;
}

} // namespace fxsleuth::cli

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/json_output.h"
#include "app/cli/verdict_text.h"
#include "core/converter/registry.h"

namespace fxsleuth::cli {
namespace {

Verdict checkWith(Converter& converter, const Model& model, Reference& reference, const Options& options) {
    const auto onStage = [&](const std::string& stage) {
        showStatus(converter.settings().name + ": " + stage);
    };
    Verdict verdict = check(model, converter, reference,
                            {.tolerance = options.settings.tolerance,
                             .request = {.onStage = onStage},
                             .artifact = options.artifact,
                             .climbs = true},
                            {.timeout = options.settings.timeout});
    printWarnings(verdict.conversion.warnings);
    return verdict;
}

int checkAll(const Options& options) {
    const ConverterSettings& given = options.settings.converter;
    if (!options.artifact.empty() || !given.options.empty() || given.precision != Precision::Fp32 ||
        !given.python.empty())
        throw Error("-c all uses each installed converter as it is; leave out --artifact, --option, "
                    "--precision and --python");
    const Model model = openModel(options);
    Reference reference;
    std::vector<TableRow> rows;
    int exitCode = kExitDone;
    for (const std::string& name : installedConverterNames()) {
        TableRow& row = rows.emplace_back(TableRow{.verdict = {.converter = name}});
        try {
            if (model.allMethods().size() > 1 && !takesSeveralMethods({.name = name}))
                throw Error("it converts one program at a time; choose one with --method");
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

} // namespace

int checkCommand(const Options& options) {
    if (options.settings.converter.name == "all")
        return checkAll(options);
    const std::unique_ptr<Converter> converter = makeConverter(options.settings.converter);
    const Model model = openModel(options);
    Reference reference;
    const Verdict verdict = checkWith(*converter, model, reference, options);
    const bool suggestsOthers = !verdict.failure && options.artifact.empty();
    const std::vector<std::string> others =
        suggestsOthers ? otherConverters(options) : std::vector<std::string>();
    if (options.json) {
        printVerbatim(checkJson(verdict, others));
    } else {
        printVerdict(verdict);
        if (suggestsOthers)
            printOtherConverters(options);
    }
    return verdict.failure ? kExitNo : kExitDone;
}

} // namespace fxsleuth::cli

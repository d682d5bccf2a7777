#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/json_output.h"
#include "app/cli/verdict_text.h"
#include "core/converter/registry.h"

namespace fxsleuth::cli {

int checkCommand(const Options& options) {
    const std::unique_ptr<Converter> converter = makeConverter(options.settings.converter);
    const Model model = openModel(options);
    Reference reference;
    const Verdict verdict =
        check(model, *converter, reference,
              {.tolerance = options.settings.tolerance, .request = {.onStage = showStatus}},
              {.timeout = options.settings.timeout});
    printWarnings(verdict.conversion.warnings);
    if (options.json)
        printVerbatim(checkJson(verdict));
    else
        printVerdict(verdict);
    return verdict.failure ? kExitNo : kExitDone;
}

} // namespace fxsleuth::cli

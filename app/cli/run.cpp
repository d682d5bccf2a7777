#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/json_output.h"
#include "core/support/text.h"

namespace fxsleuth::cli {

int runCommand(const Options& options) {
    refuseToOverwriteInputs(options, options.output);
    AtomicFile file(options.output);
    Reference reference;
    reference.warmUp();
    const Model model = openModel(options);

    showStatus("running on LibTorch");
    std::vector<NamedTensor> outputs;
    for (Tensor& tensor : tensorsIn(reference.run(model, {.timeout = options.settings.timeout})))
        outputs.push_back({fmt::format("output_{}", outputs.size()), std::move(tensor)});
    writeNpz(outputs, file);
    file.commit();

    if (options.json) {
        printVerbatim(runJson(options.output, outputs));
        return kExitDone;
    }
    printLine(fmt::format("wrote {} to {}", countOf(outputs.size(), "output"), options.output.string()));
    for (const auto& [name, tensor] : outputs)
        printIndented(
            fmt::format("{}: {}", name, formatType(ValueType::tensor(tensor.dtype(), tensor.shape()))));
    return kExitDone;
}

} // namespace fxsleuth::cli

#include "minifier/repro/converter_calls.h"

#include "core/converter/catalogue.h"
#include "core/support/text.h"
#include "minifier/repro/comparison_source.h"
#include "minifier/repro/converters/calls.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

struct KnownConverter {
    std::string_view name;
    void (*write)(Calls& calls);
    std::string_view slowImports;
    bool takesExportedProgram = true;
};

constexpr auto kConverters = std::to_array<KnownConverter>({
    {"litert-torch", callLiteRtTorch, "litert_torch", false},
    {"executorch", callExecuTorch, "executorch.exir"},
    {"executorch-xnnpack", callExecuTorchWithXnnpack,
     "executorch.exir executorch.backends.xnnpack.partition.xnnpack_partitioner"},
    {"tico", callTico, "tico tico.circle.export"},
    {"onnx", callOnnx,
     "onnxruntime onnxscript.function_libs.torch_lib.ops torch.onnx._internal.exporter._compat"},
    {"pipeline", callPipeline, ""},
});

const KnownConverter& entryFor(const ConverterSettings& settings) {
    const std::string_view name = findExternalConverter(settings.name)->name;
    const auto* entry = std::ranges::find(kConverters, name, &KnownConverter::name);
    if (entry == kConverters.end())
        throw std::logic_error("a converter has no calls for repro.py");
    return *entry;
}

Calls::Goal goalOf(const ScriptDraft& draft) {
    const PredicateSettings::Kind kind = draft.settings().predicate.kind;
    if (kind == PredicateSettings::Kind::Emits || kind == PredicateSettings::Kind::Undelegated)
        return Calls::Goal::ListOperators;
    return draft.culprit.failure.kind == Failure::Kind::Convert ? Calls::Goal::Convert : Calls::Goal::Run;
}

} // namespace

bool takesExportedProgram(const ConverterSettings& converter) {
    return entryFor(converter).takesExportedProgram;
}

std::vector<std::string> slowImportsOf(const ConverterSettings& converter) {
    // torch.export imports the second on its first call.
    std::vector<std::string> modules{"torch", "torch.export._trace"};
    for (const std::string_view module : split(entryFor(converter).slowImports, ' '))
        modules.emplace_back(module);
    return modules;
}

std::string converterCallsSource(ScriptDraft& draft, bool isLoaded) {
    Calls calls(draft, goalOf(draft), isLoaded);
    if (const auto patience = draft.patience()) {
        draft.imports.standard.insert("import faulthandler");
        calls.add(fmt::format("faulthandler.dump_traceback_later({}, exit=True)  # The fault is a hang.",
                              patience->count()));
    }
    entryFor(draft.settings().converter).write(calls);
    if (calls.goal == Calls::Goal::ListOperators)
        return calls.text + draft.operatorAssertionSource();
    if (draft.culprit.failure.kind == Failure::Kind::Mismatch)
        return calls.text + '\n' +
               comparisonSource(draft.failingMethod().graph(), draft.settings().tolerance);
    return calls.text;
}

} // namespace fxsleuth::minifier

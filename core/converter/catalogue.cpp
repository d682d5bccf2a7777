#include "core/converter/catalogue.h"

#include "core/support/error.h"

#include <algorithm>
#include <array>

namespace fxsleuth {
namespace {

constexpr auto kConverters = std::to_array<ExternalConverter>({
    {"litert-torch", "litert_torch", "litert-torch", "litert-torch", ".tflite", true},
    {"executorch", "executorch", "executorch", "executorch", ".pte", true},
    {"executorch-xnnpack", "executorch_xnnpack", "executorch", "executorch", ".pte", true},
    {"tico", "tico", "tico", "tico onert", ".circle"},
    {"onnx", "onnx", "onnx", "onnx onnxscript onnxruntime", ".onnx"},
});

constexpr ExternalConverter kPipeline{.name = "pipeline", .module = "pipeline", .artifactSuffix = ".bin"};

} // namespace

const BuiltinTarget* findBuiltinTarget(std::string_view name) {
    for (const BuiltinTarget* target : {&kLiteRtTarget, &kCircleTarget}) {
        if (target->name == name)
            return target;
    }
    return nullptr;
}

std::span<const ExternalConverter> externalConverters() {
    return kConverters;
}

const ExternalConverter* findExternalConverter(std::string_view name) {
    if (name.ends_with(".py"))
        return &kPipeline;
    const auto* found = std::ranges::find(kConverters, name, &ExternalConverter::name);
    return found == kConverters.end() ? nullptr : found;
}

bool takesSeveralMethods(std::string_view converter) {
    if (const BuiltinTarget* target = findBuiltinTarget(converter))
        return target->takesSeveralMethods;
    const ExternalConverter* external = findExternalConverter(converter);
    return external != nullptr && external->takesSeveralMethods;
}

void requireMethodsFit(std::string_view converter, size_t methods) {
    if (methods > 1 && !takesSeveralMethods(converter))
        throw Error("{} converts one program at a time; choose one with --method", converter);
}

} // namespace fxsleuth

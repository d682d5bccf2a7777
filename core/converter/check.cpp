#include "core/converter/check.h"

#include "core/support/text.h"

namespace fxsleuth {
namespace {

Failure mismatch(Difference difference, std::string message) {
    return {.kind = Failure::Kind::Mismatch,
            .stage = "compare",
            .type = std::string(nameOf(difference)),
            .message = std::move(message)};
}

void compareOutputs(const std::vector<Tensor>& expected, const std::vector<Tensor>& actual,
                    const Tolerance& tolerance, Verdict& verdict) {
    if (expected.size() != actual.size()) {
        verdict.failure =
            mismatch(Difference::Shape,
                     fmt::format("expected {}, got {}", countOf(expected.size(), "output"), actual.size()));
        return;
    }
    for (size_t i = 0; i < expected.size(); ++i) {
        const Comparison& result = verdict.outputs.emplace_back(compare(expected[i], actual[i], tolerance));
        if (result.difference != Difference::None && !verdict.failure)
            verdict.failure =
                mismatch(result.difference, fmt::format("output_{}: {}", i, result.description));
    }
}

} // namespace

std::string Verdict::summary() const {
    if (!failure && outputs.empty())
        return fmt::format("{}: passed", converter);
    if (!failure)
        return fmt::format("{}: passed, with {} within tolerance", converter,
                           countOf(outputs.size(), "output"));
    const std::string reason = printable(firstLine(failure->message));
    switch (failure->kind) {
    case Failure::Kind::Convert:
        return fmt::format("{}: conversion failed in {}: {}", converter, failure->stage, reason);
    case Failure::Kind::Run: return fmt::format("{}: the artifact failed to run: {}", converter, reason);
    case Failure::Kind::Mismatch: return fmt::format("{}: outputs differ: {}", converter, reason);
    }
    return {};
}

Verdict check(const Model& model, Converter& converter, Reference& reference, const CheckOptions& options,
              const Limits& limits) {
    const bool runs = options.upTo != Failure::Kind::Convert;
    const bool compares = options.upTo == Failure::Kind::Mismatch;
    const auto announce = [&](const std::string& stage) {
        if (options.request.onStage)
            options.request.onStage(stage);
    };
    if (runs)
        model.requireRunnable();
    const std::vector<Tensor> inputs = runs ? tensorsIn(model.inputs()) : std::vector<Tensor>();
    if (runs)
        converter.warmUpRuntime();
    if (compares)
        reference.warmUp();

    Verdict verdict{.converter = converter.settings().name,
                    .conversion = converter.convert(model, options.request, limits)};
    verdict.failure = verdict.conversion.failure;
    if (verdict.failure || !runs)
        return verdict;

    // The reference goes first, so that inputs which PyTorch itself rejects are not blamed on the converter.
    std::vector<Tensor> expected;
    if (compares) {
        announce("reference");
        expected = tensorsIn(reference.run(model, limits));
    }
    announce("run");
    const Execution execution = converter.run(*verdict.conversion.artifact, inputs, limits);
    verdict.failure = execution.failure;
    if (verdict.failure || !compares)
        return verdict;

    announce("compare");
    Tolerance tolerance = options.tolerance;
    tolerance.precision = converter.settings().precision == Precision::Fp16 ? DType::Float16 : DType::Float32;
    compareOutputs(expected, execution.outputs, tolerance, verdict);
    return verdict;
}

} // namespace fxsleuth

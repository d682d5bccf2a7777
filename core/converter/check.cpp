#include "core/converter/check.h"

#include "core/artifact/artifact.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth {
namespace {

Failure mismatch(Difference difference, std::string message) {
    return {.kind = Failure::Kind::Mismatch,
            .stage = "compare",
            .type = std::string(nameOf(difference)),
            .message = std::move(message)};
}

/// Appends a comparison for each output, and returns what went wrong first.
std::optional<Failure> judge(const std::vector<Tensor>& expected, const Execution& execution,
                             const Tolerance& tolerance, std::vector<Comparison>& comparisons) {
    const std::vector<Tensor>& actual = execution.outputs;
    if (execution.failure)
        return execution.failure;
    if (expected.size() != actual.size())
        return mismatch(Difference::Shape, fmt::format("expected {}, got {}",
                                                       countOf(expected.size(), "output"), actual.size()));
    std::optional<Failure> failure;
    for (size_t i = 0; i < expected.size(); ++i) {
        const Comparison& result = comparisons.emplace_back(compare(expected[i], actual[i], tolerance));
        if (result.difference != Difference::None && !failure)
            failure = mismatch(result.difference, fmt::format("output_{}: {}", i, result.description));
    }
    return failure;
}

RunRequest runRequestFor(const Model& method, bool isOneOfSeveral) {
    const Graph& graph = method.graph();
    const auto isTensorForUser = [&](const Output& output) {
        const auto* value = output.value.as<ValueRef>();
        return output.isForUser() && value != nullptr && graph.typeOf(value->name).isTensor();
    };
    return {.inputs = tensorsIn(method.inputs()),
            .outputCount = static_cast<size_t>(std::ranges::count_if(graph.outputs, isTensorForUser)),
            .method = isOneOfSeveral ? method.program().method : ""};
}

/// The user's own artifact stands in for a conversion.
Conversion adopt(const fs::path& file, const Model& model, const ConvertRequest& request,
                 bool& hasSeveralMethods) {
    Conversion conversion{.artifact = Artifact{.path = fs::absolute(file)}};
    // Reading it also keeps a damaged file from passing for a failure of the runtime.
    if (artifactFormatOf(mapFile(file))) {
        const ArtifactContents contents = readArtifact(file);
        hasSeveralMethods = hasSeveralMethods || contents.methods.size() > 1;
        conversion.warnings = contents.warnings;
        if (request.captureStages && !contents.methods.empty()) {
            const auto named = std::ranges::find(contents.methods, model.program().method, &Program::method);
            const Program& shown = named != contents.methods.end() ? *named : contents.methods.front();
            conversion.stages.push_back(
                {.name = file.filename().string(),
                 .graph = std::make_shared<Graph>(shown.graph),
                 .note = "it was converted elsewhere, so nothing links it to the model"});
        }
    }
    return conversion;
}

class Check {
public:
    Check(Converter& converter, Reference& reference, const CheckOptions& options, const Limits& limits)
        : m_converter(converter), m_reference(reference), m_options(options), m_limits(limits),
          m_tolerance(options.tolerance), m_verdict{.converter = converter.settings().name} {
        m_tolerance.precision =
            converter.settings().precision == Precision::Fp16 ? DType::Float16 : DType::Float32;
    }

    Verdict run(const Model& model) && {
        const std::vector<Model> methods = model.allMethods();
        const bool runs = m_options.upTo != Failure::Kind::Convert;
        if (runs) {
            std::ranges::for_each(methods, &Model::requireRunnable);
            m_converter.warmUpRuntime();
        }
        if (compares())
            m_reference.warmUp();

        bool hasSeveralMethods = methods.size() > 1;
        m_verdict.conversion = m_options.artifact.empty()
                                   ? m_converter.convert(model, m_options.request, m_limits)
                                   : adopt(m_options.artifact, model, m_options.request, hasSeveralMethods);
        if (m_options.onConverted)
            m_options.onConverted(m_verdict.conversion);
        m_verdict.failure = m_verdict.conversion.failure;
        for (size_t i = 0; runs && i < methods.size() && !m_verdict.failure; ++i)
            runMethod(methods[i],
                      runRequestFor(methods[i], hasSeveralMethods && !methods[i].options().method.empty()));
        return std::move(m_verdict);
    }

private:
    bool compares() const { return m_options.upTo == Failure::Kind::Mismatch; }

    void announce(const std::string& stage) const {
        if (m_options.request.onStage)
            m_options.request.onStage(stage);
    }

    void runMethod(const Model& method, const RunRequest& request) {
        // The reference goes first, so that inputs which PyTorch itself rejects are not blamed on the
        // converter.
        std::vector<Tensor> expected;
        if (compares()) {
            announce("reference");
            expected = tensorsIn(m_reference.run(method, m_limits));
        }
        announce("run");
        const Execution execution = m_converter.run(*m_verdict.conversion.artifact, request, m_limits);
        m_verdict.failure = execution.failure;
        if (compares() && !execution.failure) {
            announce("compare");
            m_verdict.failure = judge(expected, execution, m_tolerance, m_verdict.outputs);
        }
        if (!m_verdict.failure)
            return;
        if (compares() && m_options.climbs)
            climb(method, request, expected);
        m_verdict.failure->method = request.method;
    }

    void climb(const Model& method, const RunRequest& request, const std::vector<Tensor>& expected) {
        announce("ladder");
        std::vector<Rung> rungs;
        try {
            const Model* source = m_options.artifact.empty() ? &method : nullptr;
            rungs = m_converter.climb(source, *m_verdict.conversion.artifact, request, m_limits);
        } catch (const Error& error) {
            // The verdict stands, and half a ladder would blame the wrong rung.
            m_verdict.conversion.warnings.push_back(fmt::format("no stage can be blamed: {}", error.what()));
            return;
        }
        m_verdict.ladder.push_back({"reference"});
        for (const Rung& rung : rungs) {
            std::vector<Comparison> comparisons;
            m_verdict.ladder.push_back(
                {rung.name, judge(expected, rung.execution, m_tolerance, comparisons)});
        }
        m_verdict.ladder.push_back({"artifact", m_verdict.failure});
    }

    Converter& m_converter;
    Reference& m_reference;
    const CheckOptions& m_options;
    const Limits& m_limits;
    Tolerance m_tolerance;
    Verdict m_verdict;
};

} // namespace

std::string Verdict::summary() const {
    if (!failure && outputs.empty())
        return fmt::format("{}: passed", converter);
    if (!failure)
        return fmt::format("{}: passed, with {} within tolerance", converter,
                           countOf(outputs.size(), "output"));
    const std::string method = failure->method.empty() ? "" : fmt::format("in {}, ", failure->method);
    const std::string reason = printable(method + std::string(firstLine(failure->message)));
    switch (failure->kind) {
    case Failure::Kind::Convert:
        return fmt::format("{}: conversion failed in {}: {}", converter, failure->stage, reason);
    case Failure::Kind::Run: return fmt::format("{}: the artifact failed to run: {}", converter, reason);
    case Failure::Kind::Mismatch: return fmt::format("{}: outputs differ: {}", converter, reason);
    }
    return {};
}

const Verdict::Step* Verdict::firstBrokenRung() const {
    const auto broken =
        std::ranges::find_if(ladder, [](const Step& step) { return step.failure.has_value(); });
    return broken == ladder.end() ? nullptr : &*broken;
}

std::string Verdict::blame() const {
    const Step* broken = firstBrokenRung();
    if (broken == nullptr)
        return {};
    return printable(fmt::format("first broken rung: {}; the one before it, {}, is right", broken->name,
                                 std::prev(broken)->name));
}

Verdict check(const Model& model, Converter& converter, Reference& reference, const CheckOptions& options,
              const Limits& limits) {
    return Check(converter, reference, options, limits).run(model);
}

} // namespace fxsleuth

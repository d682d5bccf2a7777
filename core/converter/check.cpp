#include "core/converter/check.h"

#include "core/artifact/artifact.h"
#include "core/converter/numerics/arbiter.h"
#include "core/graph/uses.h"
#include "core/model/input_sets.h"
#include "core/model/seeded_inputs.h"
#include "core/support/text.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth {
namespace {

Failure mismatch(Difference difference, std::string message) {
    return {.kind = Failure::Kind::Mismatch,
            .stage = "compare",
            .type = std::string(nameOf(difference)),
            .message = std::move(message)};
}

/// Some converters return sizes as tensors too, which the reference does not.
void dropSizes(const Graph& graph, std::vector<Tensor>& outputs) {
    std::vector<Tensor> tensors;
    size_t count = 0;
    for (const Output& output : graph.outputs) {
        const auto* value = output.value.as<ValueRef>();
        if (!output.isForUser() || value == nullptr)
            continue;
        if (count < outputs.size() && graph.typeOf(value->name).isTensor())
            tensors.push_back(outputs[count]);
        ++count;
    }
    if (count == outputs.size())
        outputs = std::move(tensors);
}

/// What keeps the outputs from being compared one by one.
std::optional<Failure> findObstacle(const std::vector<Tensor>& expected, const Execution& execution) {
    if (execution.failure || expected.size() == execution.outputs.size())
        return execution.failure;
    return mismatch(Difference::Shape, fmt::format("expected {}, got {}", countOf(expected.size(), "output"),
                                                   execution.outputs.size()));
}

std::optional<Failure> firstMismatch(const std::vector<Comparison>& outputs) {
    for (size_t i = 0; i < outputs.size(); ++i) {
        if (outputs[i].difference != Difference::None)
            return mismatch(outputs[i].difference, fmt::format("output_{}: {}", i, outputs[i].description));
    }
    return std::nullopt;
}

bool isFinite(const Tensor& tensor) {
    return std::ranges::all_of(tensor.toDoubles(), [](double value) { return std::isfinite(value); });
}

/// Whether the file itself says that it takes only other sizes. A .pte does not say.
bool rulesOutSizes(const fs::path& artifact, const std::vector<Datum>& inputs) {
    const auto format = artifactFormatOf(mapFile(artifact));
    if (!format || *format == ArtifactFormat::Pte)
        return false;
    std::vector<Shape> slots;
    const ArtifactContents contents = readArtifact(artifact);
    for (const Program& method : contents.methods) {
        for (const Input* input : method.graph.userInputs()) {
            Shape& slot = slots.emplace_back(method.graph.typeOf(input->name).shape);
            if (contents.hasChannelsLastIo && slot.size() == 4)
                std::rotate(slot.begin() + 1, slot.end() - 1, slot.end());
        }
    }
    const auto allows = [](int64_t slot, int64_t size) { return slot == kUnknownSize || slot == size; };
    return std::ranges::any_of(tensorsIn(inputs), [&](const Tensor& input) {
        return std::ranges::none_of(
            slots, [&](const Shape& slot) { return std::ranges::equal(slot, input.shape(), allows); });
    });
}

RunRequest runRequestFor(const Model& method, bool isOneOfSeveral) {
    return {.inputs = tensorsIn(method.inputs()),
            .outputCount = outputValues(method.graph()).size(),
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
          m_tolerance(numerics::toleranceFor(converter.settings(), options.tolerance)),
          m_verdict{.converter = converter.settings().name} {}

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
        for (size_t i = 0; runs && i < methods.size() && !m_verdict.failure; ++i) {
            const bool isChosen = hasSeveralMethods && !methods[i].options().method.empty();
            runMethod(methods[i], runRequestFor(methods[i], methods.size() > 1 || isChosen));
            if (m_verdict.withFailingInputs) {
                std::vector<Model> all = methods;
                all[i] = *m_verdict.withFailingInputs;
                m_verdict.withFailingInputs = all.front().withOtherMethods({all.begin() + 1, all.end()});
            }
        }
        return std::move(m_verdict);
    }

private:
    bool compares() const { return m_options.upTo == Failure::Kind::Mismatch; }

    void announce(const std::string& stage) const {
        if (m_options.request.onStage)
            m_options.request.onStage(stage);
    }

    bool isOurs() const { return m_options.artifact.empty(); }

    void runMethod(const Model& method, const RunRequest& request) {
        numerics::Arbiter arbiter(method, isOurs() ? &m_converter : nullptr, m_reference, m_tolerance,
                                  m_limits);
        // The reference goes first, so that inputs which PyTorch itself rejects are not blamed on the
        // converter.
        std::vector<Tensor> expected;
        if (compares()) {
            announce("reference");
            expected = tensorsIn(m_reference.run(method, m_limits));
        }
        announce("run");
        const std::vector<Comparison> outputs =
            judge(method, request, expected, execute(method, request), arbiter);
        m_verdict.outputs.insert(m_verdict.outputs.end(), outputs.begin(), outputs.end());
        if (m_verdict.failure || m_options.inputSets < 2)
            return;
        const bool areFinite = std::ranges::all_of(expected, isFinite);
        for (const InputRecipe& recipe : planInputSets(method.program(), m_options.inputSets)) {
            // Other values alone seldom stop a runtime.
            if (!m_verdict.failure && (compares() || recipe.changesSizes))
                tryInputs(method, request, recipe, areFinite, arbiter);
        }
    }

    Execution execute(const Model& method, const RunRequest& request) {
        Execution execution = m_converter.run(*m_verdict.conversion.artifact, request, m_limits);
        dropSizes(method.graph(), execution.outputs);
        return execution;
    }

    /// Sets the verdict's failure, and returns a comparison for each output.
    std::vector<Comparison> judge(const Model& trial, const RunRequest& request,
                                  const std::vector<Tensor>& expected, const Execution& execution,
                                  numerics::Arbiter& arbiter) {
        numerics::Judgement judgement;
        m_verdict.failure = compares() ? findObstacle(expected, execution) : execution.failure;
        if (compares() && !m_verdict.failure) {
            announce("compare");
            judgement = arbiter.judge(trial, expected, execution.outputs);
            m_verdict.failure = firstMismatch(judgement.outputs);
        }
        for (const std::string& sentence : judgement.excuses) {
            if (std::ranges::count(m_verdict.excuses, sentence) == 0)
                m_verdict.excuses.push_back(sentence);
        }
        if (m_verdict.failure && compares() && m_options.climbs)
            climb(trial, request, expected);
        if (m_verdict.failure)
            m_verdict.failure->method = request.method;
        return judgement.outputs;
    }

    void tryInputs(const Model& method, RunRequest request, const InputRecipe& recipe, bool wasFinite,
                   numerics::Arbiter& arbiter) {
        announce(recipe.name);
        std::string& whySkipped =
            m_verdict.otherInputs.emplace_back(Verdict::InputSet{recipe.name}).whySkipped;
        const ScratchFolder folder;
        std::optional<Model> trial;
        std::vector<Tensor> expected;
        Execution execution;
        try {
            const std::vector<Datum> inputs =
                makeSimilarInputs(method.program(), recipe.seed, recipe.symbols);
            if (recipe.changesSizes && rulesOutSizes(m_verdict.conversion.artifact->path, inputs))
                throw Error("the artifact takes only other sizes");
            trial = reopenWithInputs(method, inputs, folder);
            expected = tensorsIn(m_reference.run(*trial, m_limits));
            if (wasFinite && !std::ranges::all_of(expected, isFinite))
                throw Error("PyTorch itself gives NaN or infinity");
            request.inputs = tensorsIn(trial->inputs());
            execution = execute(method, request);
            // Whoever converted it may have fixed its sizes on purpose.
            if (execution.failure && recipe.changesSizes && !isOurs())
                throw Error("the artifact does not run on them: {}", firstLine(execution.failure->message));
        } catch (const Error& error) {
            whySkipped = error.what();
            return;
        }
        std::vector<Comparison> outputs = judge(*trial, request, expected, execution, arbiter);
        if (!m_verdict.failure)
            return;
        m_verdict.outputs = std::move(outputs);
        m_verdict.withFailingInputs = Model::store(trial->program(), method.options().operators);
    }

    void climb(const Model& method, const RunRequest& request, const std::vector<Tensor>& expected) {
        announce("ladder");
        std::vector<Rung> rungs;
        try {
            const Model* source = isOurs() ? &method : nullptr;
            rungs = m_converter.climb(source, *m_verdict.conversion.artifact, request, m_limits);
        } catch (const Error& error) {
            // The verdict stands, and half a ladder would blame the wrong rung.
            m_verdict.conversion.warnings.push_back(fmt::format("no stage can be blamed: {}", error.what()));
            return;
        }
        m_verdict.ladder.push_back({"reference"});
        // Taps on the artifact would not show how an earlier rung broke its ties.
        numerics::Arbiter arbiter(method, nullptr, m_reference, m_tolerance, m_limits);
        for (const Rung& rung : rungs) {
            const std::optional<Failure> obstacle = findObstacle(expected, rung.execution);
            m_verdict.ladder.push_back(
                {rung.name,
                 obstacle ? obstacle
                          : firstMismatch(arbiter.judge(method, expected, rung.execution.outputs).outputs)});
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
        return fmt::format("{}: passed, with {} within tolerance{}", converter,
                           countOf(outputs.size(), "output"), excuses.empty() ? "" : " or excused");
    const std::string method = failure->method.empty() ? "" : fmt::format("in {}, ", failure->method);
    const std::string inputs =
        withFailingInputs && !otherInputs.empty() ? fmt::format("on {}, ", otherInputs.back().name) : "";
    const std::string reason = printable(method + inputs + std::string(firstLine(failure->message)));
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

#include "core/model/input_sets.h"
#include "minifier/predicates/predicate.h"

#include <fmt/ranges.h>

namespace fxsleuth::minifier {
namespace {

std::optional<Failure::Kind> wantedKind(PredicateSettings::Kind kind) {
    switch (kind) {
    case PredicateSettings::Kind::Convert: return Failure::Kind::Convert;
    case PredicateSettings::Kind::Run: return Failure::Kind::Run;
    case PredicateSettings::Kind::Mismatch: return Failure::Kind::Mismatch;
    default: return std::nullopt;
    }
}

std::string_view describeSuccess(Failure::Kind upTo) {
    switch (upTo) {
    case Failure::Kind::Convert: return "converts";
    case Failure::Kind::Run: return "converts and runs";
    case Failure::Kind::Mismatch: break;
    }
    return "converts, runs and matches the reference";
}

class ConverterPredicate : public Predicate {
public:
    ConverterPredicate(std::unique_ptr<Converter> converter, const HuntSettings& settings)
        : m_converter(std::move(converter)), m_wanted(wantedKind(settings.predicate.kind)),
          m_tolerance(settings.tolerance), m_inputSets(settings.inputSets.value_or(kDefaultInputSets)) {}

    std::string judge() const override { return m_converter->settings().name; }
    std::map<std::string, std::string> versions(const Limits& limits) override {
        return m_converter->versions(limits);
    }
    std::optional<TorchRelease> torchRelease(const Limits& limits) override {
        return m_converter->torchRelease(limits);
    }
    Converter* converter() override { return m_converter.get(); }

    Answer test(const Model& model, const Question& question, const Limits& limits) override {
        const CheckOptions options{.upTo = std::min(question.upTo, lastStep()),
                                   .tolerance = m_tolerance,
                                   .inputSets = question.isWholeModel ? m_inputSets : 1};
        const Verdict verdict = check(model, *m_converter, m_reference, options, limits);
        return {.failure = verdict.failure,
                .isWanted = !verdict.failure || !m_wanted || verdict.failure->kind == *m_wanted,
                .withFailingInputs = verdict.withFailingInputs,
                .log = fmt::to_string(fmt::join(verdict.conversion.warnings, "\n"))};
    }

    std::string explainAbsence(const Answer& answer) const override {
        if (!answer.failure)
            return fmt::format("{}: the model {}, so there is nothing to minify", judge(),
                               describeSuccess(lastStep()));
        return fmt::format("the model fails before the predicate {} applies; use the predicate {}: {}",
                           nameOf(lastStep()), nameOf(answer.failure->kind),
                           Verdict{.converter = judge(), .failure = answer.failure}.summary());
    }

private:
    Failure::Kind lastStep() const { return m_wanted.value_or(Failure::Kind::Mismatch); }

    std::unique_ptr<Converter> m_converter;
    Reference m_reference;
    std::optional<Failure::Kind> m_wanted;
    Tolerance m_tolerance;
    int m_inputSets;
};

} // namespace

std::unique_ptr<Predicate> makeConverterPredicate(std::unique_ptr<Converter> converter,
                                                  const HuntSettings& settings) {
    return std::make_unique<ConverterPredicate>(std::move(converter), settings);
}

} // namespace fxsleuth::minifier

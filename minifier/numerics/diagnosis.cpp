#include "minifier/numerics/diagnosis.h"

#include "core/converter/numerics/arbiter.h"
#include "core/converter/numerics/operator_kinds.h"
#include "core/support/text.h"
#include "minifier/numerics/tap_plans.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kMaxContributors = 10;
/// A node with this share of the noise is the cause, and no mere contributor.
constexpr double kDominantShare = 0.9;
/// Of an output's scale.
constexpr double kWreckedShare = 0.25;

bool isWrong(const Comparison& comparison) {
    return comparison.difference != Difference::None;
}

void appendOnce(std::vector<std::string>& names, const std::string& name) {
    if (std::ranges::count(names, name) == 0)
        names.push_back(name);
}

/// What one conversion with taps showed.
struct Survey {
    std::vector<Tap> taps;
    std::vector<NodeError> nodes;
    /// For each of them, whether its own error is beyond a tolerance that the user gave.
    std::vector<bool> isBeyondGiven;
    bool outputsDiffer = false;
    /// The outputs follow from the taps, so the nodes' own errors are all that there is.
    bool isAccountedFor = false;

    const NodeError* firstFault() const {
        const auto found = std::ranges::find_if(nodes, isWrong, &NodeError::comparison);
        return found == nodes.end() ? nullptr : &*found;
    }
    bool excuses(Excuse reason) const {
        return std::ranges::any_of(nodes,
                                   [&](const NodeError& node) { return node.comparison.excuse == reason; });
    }
    bool hasOtherDecisions() const { return excuses(Excuse::Tie) || excuses(Excuse::Randomness); }
};

void assignShares(std::vector<NodeError>& nodes) {
    double total = 0;
    for (NodeError& node : nodes) {
        const Excuse reason = node.comparison.excuse;
        if (node.own && std::isfinite(node.own->noiseRatio) && reason != Excuse::Tie &&
            reason != Excuse::Randomness)
            total += node.share = node.own->noiseRatio;
    }
    for (NodeError& node : nodes)
        node.share = total > 0 ? node.share / total : 0;
}

class Diagnoser {
public:
    Diagnoser(const Model& model, Converter& converter, Reference& reference, const Tolerance& tolerance,
              const Limits& limits, bool isKnownToMismatch)
        : m_model(model.withOtherMethods({})), m_isKnownToMismatch(isKnownToMismatch), m_converter(converter),
          m_reference(reference), m_given(numerics::toleranceFor(converter.settings(), tolerance)),
          m_usual{.precision = m_given.precision}, m_limits(limits), m_index(m_model.graph()),
          m_recording(reference.record(m_model, limits)), m_planner(m_model.graph(), m_recording) {}

    Diagnosis run() && {
        std::optional<Survey> survey = surveyAsMuchAsPossible();
        if (!survey)
            return std::move(m_diagnosis);
        if (m_isKnownToMismatch && mayHideFault(*survey))
            lookPastFusions(*survey);
        else if (survey->firstFault() != nullptr)
            lookCloser(*survey);
        conclude(*survey);
        return std::move(m_diagnosis);
    }

private:
    std::optional<Survey> surveyAsMuchAsPossible() {
        if (auto survey = take(m_planner.everything()))
            return survey;
        if (m_tried.empty()) {
            m_diagnosis.notes.emplace_back("The model has no value that can be observed.");
            return std::nullopt;
        }
        const std::string reason = printable(firstLine(m_refusal.message));
        std::optional<Survey> survey = take(m_planner.plain(m_blamed));
        if (!survey)
            survey = take(m_planner.sparse(m_blamed));
        m_diagnosis.notes.push_back(
            survey ? fmt::format("The converter could not return every value ({}), so fewer were observed.",
                                 reason)
                   : fmt::format("The converter could not return any intermediate value: {}", reason));
        return survey;
    }

    /// Ties and steps of a quantisation make outputs differ even once the fault is gone.
    static bool mayHideFault(const Survey& survey) {
        return !survey.outputsDiffer ||
               (survey.firstFault() == nullptr &&
                (survey.hasOtherDecisions() || survey.excuses(Excuse::Quantisation)));
    }

    void lookPastFusions(Survey& survey) {
        std::optional<Survey> coarse = take(m_planner.betweenKernels());
        if (coarse && coarse->outputsDiffer && (coarse->firstFault() != nullptr || !survey.outputsDiffer)) {
            survey = std::move(*coarse);
            m_diagnosis.notes.emplace_back(
                "The fault goes when every value is observed, so it lies in a fusion "
                "of nodes; only values between kernels were observed.");
        } else if (!survey.outputsDiffer) {
            m_diagnosis.notes.emplace_back(
                "The fault goes when values are observed, so it lies in a fusion of "
                "nodes or in the planning of memory.");
        }
    }

    /// The first fault may belong to a node that was not observed, such as one that dequantises a weight.
    void lookCloser(Survey& survey) {
        const std::vector<std::string> covered = survey.firstFault()->covers;
        std::optional<Survey> closer = take(m_planner.adding(survey.taps, covered));
        if (closer && closer->firstFault() != nullptr && closer->outputsDiffer == survey.outputsDiffer)
            survey = std::move(*closer);
    }

    /// Empty if the converter refuses, or if these taps are nothing new.
    std::optional<Survey> take(std::vector<Tap> taps) {
        std::ranges::sort(taps);
        if (taps.empty() || std::ranges::count(m_tried, taps) > 0)
            return std::nullopt;
        m_tried.push_back(taps);
        ++m_diagnosis.conversions;
        numerics::TappedArtifact artifact(m_model, m_recording, taps, m_converter, m_limits);
        const std::optional<numerics::Readings> readings = artifact.read(m_model.inputs(), m_limits);
        if (!readings) {
            m_refusal = artifact.refusal();
            m_blamed.insert(m_blamed.end(), m_refusal.nodes.begin(), m_refusal.nodes.end());
            return std::nullopt;
        }
        const auto retraced =
            numerics::retrace(m_model, m_recording, taps, readings->values, m_reference, m_usual, m_limits);
        const std::vector<Comparison> outputs = compareWithReference(readings->outputs);
        Survey survey{.taps = taps, .outputsDiffer = std::ranges::any_of(outputs, isWrong)};
        survey.isAccountedFor =
            retraced && std::ranges::none_of(numerics::compareOutputs(m_model.graph(), retraced->outputs,
                                                                      readings->outputs, m_given),
                                             isWrong);
        std::vector<std::vector<std::string>> covered = m_planner.findCovered(taps);
        for (size_t i = 0; i < taps.size(); ++i) {
            throwIfCancelled(m_limits.stop);
            addNode(survey, taps[i], readings->values[i], retraced ? &retraced->observations[i] : nullptr);
            survey.nodes.back().covers = std::move(covered[i]);
        }
        if (const auto doubt = findDoubt(survey, *readings, outputs)) {
            m_refusal = {.message = *doubt};
            m_blamed.push_back(survey.firstFault()->node);
            return std::nullopt;
        }
        assignShares(survey.nodes);
        return survey;
    }

    void addNode(Survey& survey, const Tap& tap, const Tensor& value,
                 const numerics::Observation* seen) const {
        const Node& node = m_model.graph().nodes[tap.node];
        const Tensor recorded = numerics::recordedValue(m_recording, tap);
        const Tensor& actual = seen != nullptr ? seen->converted : value;
        const Tensor& expected = seen != nullptr ? seen->own : recorded;
        NodeError error{.node = node.name,
                        .op = node.op,
                        .value = tap.value,
                        .inherited = measureError(recorded, actual),
                        .own = seen != nullptr ? measureError(expected, actual) : std::nullopt,
                        .comparison =
                            seen != nullptr ? seen->comparison : judge(tap.value, expected, actual, m_usual)};
        // A tight tolerance does not make rounding a fault, and what a loose one allows is none either.
        const Comparison given =
            m_given.isDefault() ? error.comparison : judge(tap.value, expected, actual, m_given);
        if (isWrong(error.comparison) && !isWrong(given))
            error.comparison = given;
        survey.isBeyondGiven.push_back(isWrong(given));
        survey.nodes.push_back(std::move(error));
    }

    Comparison judge(const std::string& value, const Tensor& expected, const Tensor& actual,
                     const Tolerance& tolerance) const {
        return numerics::compareValue(m_model.graph(), m_index, value, expected, actual, tolerance);
    }

    std::vector<Comparison> compareWithReference(const std::vector<Tensor>& outputs) const {
        return numerics::compareOutputs(
            m_model.graph(), numerics::recordedOutputs(m_model.graph(), m_recording), outputs, m_given);
    }

    /// Whether the taps brought out a fault that the model alone does not have. It takes a conversion to
    /// tell, which only a wrecked output is worth.
    bool doTapsBreakIt(const Survey& survey, const std::vector<Comparison>& outputs) {
        const auto isWrecked = [](const Comparison& output) {
            return isWrong(output) && (output.difference != Difference::Magnitude ||
                                       output.largestError > kWreckedShare * output.largestExpected);
        };
        const bool isPlausible =
            m_isKnownToMismatch && std::ranges::count_if(survey.nodes, isWrong, &NodeError::comparison) < 2;
        if (isPlausible || std::ranges::none_of(outputs, isWrecked))
            return false;
        if (!m_untapped) {
            ++m_diagnosis.conversions;
            const auto plain = numerics::TappedArtifact(m_model, m_recording, {}, m_converter, m_limits)
                                   .read(m_model.inputs(), m_limits);
            m_untapped = plain ? compareWithReference(plain->outputs) : outputs;
        }
        return numerics::areFarWorse(outputs, *m_untapped);
    }

    /// Why the survey says nothing about the model without taps, if it does not.
    std::optional<std::string> findDoubt(const Survey& survey, const numerics::Readings& readings,
                                         const std::vector<Comparison>& outputs) {
        const NodeError* fault = survey.firstFault();
        if (fault == nullptr)
            return std::nullopt;
        const size_t i = fault - survey.nodes.data();
        if (numerics::isMisread(m_model, m_recording, survey.taps[i], readings.values[i], readings.outputs,
                                m_reference, m_usual, m_limits))
            return fmt::format("what it returns for {} is not what it computes with", fault->value);
        if (doTapsBreakIt(survey, outputs))
            return fmt::format("it goes wrong at {} only if that is returned", fault->value);
        return std::nullopt;
    }

    void blame(const NodeError& node) {
        m_diagnosis.cause = Diagnosis::Cause::Operator;
        m_diagnosis.suspects = {node.node};
        for (const std::string& name : node.covers)
            appendOnce(m_diagnosis.suspects, name);
    }

    void rankContributors(const Survey& survey) {
        std::vector<size_t> order;
        for (size_t i = 0; i < survey.nodes.size(); ++i) {
            if (survey.nodes[i].share > 0)
                order.push_back(i);
        }
        std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return survey.nodes[i].share; });
        if (order.empty())
            return;
        if (survey.nodes[order[0]].share >= kDominantShare && survey.isBeyondGiven[order[0]]) {
            blame(survey.nodes[order[0]]);
            return;
        }
        m_diagnosis.cause = Diagnosis::Cause::BuildUp;
        for (size_t i = 0; i < order.size() && m_diagnosis.suspects.size() < kMaxContributors; ++i)
            appendOnce(m_diagnosis.suspects, survey.nodes[order[i]].node);
    }

    void conclude(Survey& survey) {
        const NodeError* fault = survey.firstFault();
        if (fault != nullptr && (survey.outputsDiffer || !m_isKnownToMismatch))
            blame(*fault);
        else if (m_isKnownToMismatch && survey.outputsDiffer && survey.isAccountedFor &&
                 !survey.hasOtherDecisions())
            rankContributors(survey);
        if (std::ranges::none_of(survey.nodes, [](const NodeError& node) { return node.own.has_value(); }))
            m_diagnosis.notes.emplace_back(
                "No node's own error could be measured, so each is judged by what it inherits.");
        m_diagnosis.outputsDiffer = survey.outputsDiffer;
        m_diagnosis.nodes = std::move(survey.nodes);
    }

    Model m_model;
    bool m_isKnownToMismatch;
    Converter& m_converter;
    Reference& m_reference;
    Tolerance m_given;
    Tolerance m_usual;
    const Limits& m_limits;
    GraphIndex m_index;
    Recording m_recording;
    TapPlanner m_planner;

    std::vector<std::vector<Tap>> m_tried;
    Failure m_refusal;
    std::optional<std::vector<Comparison>> m_untapped;
    std::vector<std::string> m_blamed;
    Diagnosis m_diagnosis;
};

} // namespace

Diagnosis diagnose(const Model& model, Converter& converter, Reference& reference, const Tolerance& tolerance,
                   const Limits& limits) {
    return Diagnoser(model, converter, reference, tolerance, limits, true).run();
}

Diagnosis measureNodes(const Model& model, Converter& converter, Reference& reference,
                       const Tolerance& tolerance, const Limits& limits) {
    return Diagnoser(model, converter, reference, tolerance, limits, false).run();
}

} // namespace fxsleuth::minifier

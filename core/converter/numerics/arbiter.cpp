#include "core/converter/numerics/arbiter.h"

#include "core/converter/numerics/dither.h"
#include "core/converter/numerics/float64.h"
#include "core/converter/numerics/operator_kinds.h"
#include "core/converter/numerics/precision.h"
#include "core/graph/uses.h"
#include "core/support/text.h"

#include <algorithm>
#include <set>

namespace fxsleuth::numerics {
namespace {

/// No excuse covers a wrong shape.
bool isExcusable(const Comparison& comparison) {
    return comparison.difference != Difference::None && comparison.difference != Difference::Shape;
}

bool isOpen(const Judgement& judgement) {
    return std::ranges::any_of(judgement.outputs, isExcusable);
}

/// Why the node's result may be far off though its operands are near, if it may.
Excuse decisionOf(const Graph& graph, const GraphIndex& index, const Node& node) {
    if (isRandom(node))
        return Excuse::Randomness;
    if (ranks(node) || jumps(graph, node))
        return Excuse::Tie;
    // The integers between a quantise and a dequantise node are not every runtime's to return.
    const bool endsRounding = dequantises(node) && !node.operands().empty() &&
                              quantisationOf(graph, index, node.operands().front()).has_value();
    return endsRounding || fakesQuantisation(node) ? Excuse::Quantisation : Excuse::None;
}

struct DecisionTaps {
    std::set<Tap> needed;
    /// The scores of a ranking, without which a tie is judged within the tolerance.
    std::set<Tap> helpful;
};

DecisionTaps findDecisionTaps(const Graph& graph, const GraphIndex& index, const Recording& recording) {
    const std::vector<bool> isConstant = findConstantNodes(graph, recording);
    DecisionTaps taps;
    const auto add = [&](std::set<Tap>& into, const std::vector<std::string>& values) {
        for (const std::string& value : values) {
            const auto producer = value.empty() ? std::nullopt : index.producerOf(value);
            if (producer && !isConstant[*producer] && canTap(graph, recording, {*producer, value}) &&
                (index.isOutput(value) || !index.usersOf(value).empty()))
                into.insert({*producer, value});
        }
    };
    for (const Node& node : graph.nodes) {
        const Excuse decision = decisionOf(graph, index, node);
        if (decision != Excuse::None)
            add(taps.needed, node.results);
        // A tap before a quantise node would undo an integer kernel, unless the scale is chosen from it.
        if (decision == Excuse::Randomness || decision == Excuse::Tie ||
            shortOperatorName(node.op).starts_with("choose_qparams"))
            add(ranks(node) ? taps.helpful : taps.needed, node.operands());
    }
    return taps;
}

void note(Judgement& judgement, std::string sentence) {
    if (std::ranges::count(judgement.excuses, sentence) == 0)
        judgement.excuses.push_back(std::move(sentence));
}

std::string mention(const Node& node) {
    return printable(fmt::format("node {} ({})", node.name, node.op));
}

std::string explainDecision(Excuse reason, const Node& node) {
    if (reason == Excuse::Randomness)
        return fmt::format("{} is random; given the converter's draws, the reference agrees", mention(node));
    if (reason == Excuse::Tie)
        return fmt::format("{} breaks a tie the other way; given that, the reference agrees", mention(node));
    return fmt::format("from {} on, some values round to the next step; given those, the reference agrees",
                       mention(node));
}

} // namespace

Tolerance toleranceFor(const ConverterSettings& settings, Tolerance given) {
    given.precision = settings.precision == Precision::Fp16 ? DType::Float16 : DType::Float32;
    if (settings.precision == Precision::Int8Dynamic)
        given.precision = DType::Int8;
    // These recipes quantise a float program, so its graph does not show it. They round in so many ways, down
    // to four bits, that only the few digits of a float8 can be expected.
    for (const std::string& option : settings.options) {
        if (settings.name == "litert-torch" && option.starts_with("recipe=") && option != "recipe=None")
            given.precision = option.find("fp16") != std::string::npos ? DType::Float16 : DType::Float8E4M3FN;
    }
    return given;
}

Arbiter::Arbiter(const Model& model, Converter* converter, Reference& reference, const Tolerance& tolerance,
                 const Limits& limits)
    : m_model(model), m_converter(converter), m_reference(reference), m_tolerance(tolerance),
      m_limits(limits), m_index(model.graph()), m_outputs(outputValues(model.graph())),
      m_randomValues(findRandomValues(model.graph())) {}

Judgement Arbiter::judge(const Model& trial, const std::vector<Tensor>& expected,
                         const std::vector<Tensor>& actual) {
    Case open{trial, expected, actual, {compareOutputs(m_model.graph(), expected, actual, m_tolerance)}};
    Judgement& judgement = open.judgement;
    if (std::ranges::count(judgement.outputs, Excuse::Quantisation, &Comparison::excuse) > 0)
        note(judgement, "a minority of quantised values are one step off, as another rounding leaves them");
    excuseUninitialised(judgement);
    if (isOpen(judgement) && m_tolerance.isDefault())
        excusePrecision(open);
    if (isOpen(judgement))
        weighDecisions(open);
    if (isOpen(judgement) && m_tolerance.isDefault())
        excuseRounding(open);
    return std::move(judgement);
}

void Arbiter::weighDecisions(Case& open) {
    const Graph& graph = m_model.graph();
    const auto decides = [&](const Node& node) { return decisionOf(graph, m_index, node) != Excuse::None; };
    if (std::ranges::none_of(graph.nodes, decides) && !isQuantised(graph))
        return;
    const Recording recording = m_reference.record(open.trial, m_limits);
    const Finding finding = followDecisions(open, recording);
    if (finding == Finding::Incomplete)
        excuseRandomOutputs(open.judgement);
    if (finding != Finding::Fault && isOpen(open.judgement) && m_tolerance.isDefault())
        excuseQuantisationNoise(open, recording);
}

Arbiter::Finding Arbiter::followDecisions(Case& open, const Recording& recording) {
    const auto [taps, readings, isComplete] = readDecisions(open, recording);
    const auto retraced = taps.empty() ? std::nullopt
                                       : retrace(open.trial, recording, taps, readings.values, m_reference,
                                                 m_tolerance, m_limits);
    if (!retraced)
        return Finding::Incomplete;
    const auto fault = std::ranges::find_if(retraced->observations, [](const Observation& seen) {
        return seen.comparison.difference != Difference::None;
    });
    if (fault == retraced->observations.end()) {
        // In a quantised model, the outputs alone do not show which steps were taken.
        if (isComplete || !isQuantised(m_model.graph()))
            excuseByRetrace(open, *retraced, recording, readings.outputs);
        return isComplete ? Finding::NoFault : Finding::Incomplete;
    }
    if (!isComplete || isMisread(open.trial, recording, fault->tap, fault->converted, readings.outputs,
                                 m_reference, m_tolerance, m_limits))
        return Finding::Incomplete;
    for (size_t i = 0; i < m_outputs.size(); ++i) {
        Comparison& output = open.judgement.outputs[i];
        if (!isExcusable(output))
            continue;
        const std::string where = fmt::format("at {}, {}", mention(m_model.graph().nodes[fault->tap.node]),
                                              fault->comparison.description);
        // The distance between two draws would say nothing of the fault.
        if (m_randomValues.contains(m_outputs[i])) {
            output = fault->comparison;
            output.description = where;
        } else if (fault->tap.value != m_outputs[i]) {
            output.description += "; already " + where;
        }
    }
    return Finding::Fault;
}

std::tuple<std::vector<Tap>, Readings, bool> Arbiter::readDecisions(const Case& open,
                                                                    const Recording& recording) {
    DecisionTaps wanted = findDecisionTaps(m_model.graph(), m_index, recording);
    // Outputs are taps that cost nothing.
    std::vector<Tap> taps;
    Readings readings{.outputs = open.actual};
    for (const Tap& tap : wanted.needed) {
        if (const auto place = findAmongOutputs(m_outputs, recording, tap)) {
            taps.push_back(tap);
            readings.values.push_back(open.actual[*place]);
        }
    }
    if (taps.size() == wanted.needed.size() || m_converter == nullptr)
        return {taps, readings, taps.size() == wanted.needed.size()};
    if (!m_tapped) {
        wanted.needed.merge(wanted.helpful);
        m_taps.assign(wanted.needed.begin(), wanted.needed.end());
        m_tapped.emplace(m_model, recording, m_taps, *m_converter, m_limits);
    }
    const auto tapped = m_tapped->read(open.trial.inputs(), m_limits);
    // Extra outputs can bring out a fault that the artifact on trial does not have.
    if (tapped && !areFarWorse(compareOutputs(m_model.graph(), open.expected, tapped->outputs, m_tolerance),
                               open.judgement.outputs))
        return {m_taps, *tapped, true};
    return {taps, readings, false};
}

void Arbiter::excuseByRetrace(Case& open, const Retrace& retraced, const Recording& recording,
                              const std::vector<Tensor>& tapped) const {
    const Graph& graph = m_model.graph();
    const auto other = std::ranges::find_if(retraced.observations, [&](const Observation& seen) {
        const Excuse decision = decisionOf(graph, m_index, graph.nodes[seen.tap.node]);
        const bool mayDiffer =
            decision == Excuse::Tie || (decision == Excuse::Quantisation && m_tolerance.isDefault());
        return mayDiffer &&
               compare(recordedValue(recording, seen.tap), seen.converted, m_tolerance).difference !=
                   Difference::None;
    });
    const Node* decidedOtherwise =
        other != retraced.observations.end() ? &graph.nodes[other->tap.node] : nullptr;
    for (size_t i = 0; i < m_outputs.size(); ++i) {
        Comparison& output = open.judgement.outputs[i];
        const auto random = m_randomValues.find(m_outputs[i]);
        const bool isDrawn = random != m_randomValues.end();
        const Node* cause = isDrawn ? random->second : decidedOtherwise;
        if (!isExcusable(output) || cause == nullptr)
            continue;
        // The artifact without taps is the one on trial, but it drew other numbers.
        const Comparison rest = compareValue(graph, m_index, m_outputs[i], retraced.outputs.at(i),
                                             isDrawn ? tapped[i] : open.actual[i], m_tolerance);
        if (rest.difference == Difference::None) {
            const Excuse reason = decisionOf(graph, m_index, *cause);
            excuse(output, reason);
            note(open.judgement, explainDecision(reason, *cause));
        } else if (isDrawn) {
            output = rest;
        }
    }
}

void Arbiter::excuseRandomOutputs(Judgement& judgement) const {
    for (size_t i = 0; i < m_outputs.size(); ++i) {
        Comparison& output = judgement.outputs[i];
        const auto random = m_randomValues.find(m_outputs[i]);
        if (isExcusable(output) && output.difference != Difference::NonFinite &&
            random != m_randomValues.end()) {
            excuse(output, Excuse::Randomness);
            note(judgement,
                 fmt::format("{} is random and its draws could not be observed, so the values that "
                             "depend on it are unchecked",
                             mention(*random->second)));
        }
    }
}

void Arbiter::excuseUninitialised(Judgement& judgement) const {
    for (size_t i = 0; i < m_outputs.size(); ++i) {
        const auto producer = m_index.producerOf(m_outputs[i]);
        const Node* node = producer ? &m_model.graph().nodes[*producer] : nullptr;
        if (isExcusable(judgement.outputs[i]) && node != nullptr && isUninitialised(*node) &&
            m_index.usersOf(m_outputs[i]).empty()) {
            excuse(judgement.outputs[i], Excuse::Randomness);
            note(judgement, fmt::format("{} returns uninitialised memory", mention(*node)));
        }
    }
}

void Arbiter::excuseQuantisationNoise(Case& open, const Recording& recording) const {
    const auto dithered =
        runDithered(open.trial, findActivationQuantisers(m_model.graph(), recording), m_reference, m_limits);
    for (size_t i = 0; dithered && i < m_outputs.size(); ++i) {
        const auto quantisation = quantisationOf(m_model.graph(), m_index, m_outputs[i]);
        const Tensor& expected = open.expected[i];
        if (!isMeasurable(open.judgement, i) || (!quantisation && isDiscrete(expected.dtype())))
            continue;
        const Tensor actual =
            quantisation ? restoreIntegers(expected, open.actual[i], *quantisation) : open.actual[i];
        if (isQuantisationNoise(expected, dithered->at(i), actual)) {
            excuse(open.judgement.outputs[i], Excuse::Quantisation);
            note(open.judgement,
                 "the reference moves as far when some of its quantised values round to the next step");
        }
    }
}

void Arbiter::excusePrecision(Case& open) const {
    const DType precision = m_tolerance.precision;
    if (precision != DType::Int8 && precision != DType::Float16)
        return;
    const Layers layers = findLayers(m_model.graph(), m_reference.record(open.trial, m_limits));
    const auto rounded = runRounded(open.trial, layers, precision, m_reference, m_limits);
    for (size_t i = 0; rounded && i < m_outputs.size(); ++i) {
        if (isMeasurable(open.judgement, i) && isFloating(open.expected[i].dtype()) &&
            isQuantisationNoise(open.expected[i], rounded->at(i), open.actual[i])) {
            excuse(open.judgement.outputs[i], Excuse::Quantisation);
            note(open.judgement,
                 fmt::format("the reference moves as far when its layers round to {}", nameOf(precision)));
        }
    }
}

void Arbiter::excuseRounding(Case& open) const {
    const auto precise = runInFloat64(open.trial, m_reference, m_limits);
    for (size_t i = 0; precise && i < m_outputs.size(); ++i) {
        if (isMeasurable(open.judgement, i) &&
            isRoundingNoise(open.expected[i], precise->at(i), open.actual[i], m_tolerance)) {
            excuse(open.judgement.outputs[i], Excuse::Rounding);
            note(open.judgement,
                 "the model is ill-conditioned on these inputs: PyTorch's own rounding, against a run "
                 "in float64, explains the difference");
        }
    }
}

bool Arbiter::isMeasurable(const Judgement& judgement, size_t output) const {
    return isExcusable(judgement.outputs[output]) && !m_randomValues.contains(m_outputs[output]);
}

} // namespace fxsleuth::numerics

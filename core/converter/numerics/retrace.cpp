#include "core/converter/numerics/retrace.h"

#include "core/converter/numerics/dither.h"
#include "core/converter/numerics/float64.h"
#include "core/converter/numerics/operator_kinds.h"
#include "core/converter/numerics/precision.h"
#include "core/converter/numerics/rewriter.h"
#include "core/converter/numerics/ties.h"
#include "core/graph/uses.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::numerics {
namespace {

bool isWrong(const Observation& observation) {
    return observation.comparison.difference != Difference::None;
}

/// Converters trade a mask's minus infinity for the lowest float, and back. Within a model that is harmless.
Tensor withMasksOf(const Tensor& expected, const Tensor& actual) {
    const std::vector<double> wanted = expected.toDoubles();
    std::vector<double> got = actual.toDoubles();
    for (size_t i = 0; i < got.size(); ++i) {
        if (wanted[i] <= -kMaskMagnitude && got[i] <= -kMaskMagnitude)
            got[i] = wanted[i];
    }
    return Tensor::of(actual.shape(), std::move(got));
}

class Retracer {
public:
    Retracer(const Model& model, const Recording& recording, const Tolerance& tolerance)
        : m_model(model), m_graph(model.graph()), m_index(m_graph), m_recording(recording),
          m_tolerance(tolerance) {}

    void observe(const Tap& tap, const Tensor& value) {
        const auto quantisation = quantisationOf(m_graph, m_index, tap.value);
        const Tensor recorded = recordedValue(m_recording, tap);
        m_observations.push_back(
            {.tap = tap,
             .converted = quantisation ? restoreIntegers(recorded, value, *quantisation) : value});
    }

    std::optional<Retrace> run(Reference& reference, const Limits& limits) && {
        const Model guided = Model::store(guidedProgram(), m_model.options().operators);
        std::vector<Tensor> results;
        try {
            results = tensorsIn(reference.run(guided, limits));
        } catch (const ReferenceError&) {
            return std::nullopt;
        }
        for (size_t i = 0; i < m_observations.size(); ++i) {
            throwIfCancelled(limits.stop);
            m_observations[i].own = results.at(m_places[i].own);
            judge(m_observations[i], m_places[i].scores ? &results.at(*m_places[i].scores) : nullptr);
        }
        if (m_tolerance.isDefault() && std::ranges::any_of(m_observations, isWrong)) {
            if (const auto precise = runInFloat64(guided, reference, limits))
                excuseRounding(*precise);
            if (const auto dithered =
                    runDithered(guided, findActivationQuantisers(m_graph, m_recording), reference, limits))
                excuseSteps(*dithered);
            const Layers layers =
                m_tolerance.precision == DType::Int8 ? findLayers(m_graph, m_recording) : Layers();
            if (const auto rounded = runRounded(guided, layers, DType::Int8, reference, limits))
                excuseSteps(*rounded);
        }
        results.resize(outputValues(m_graph).size());
        return Retrace{std::move(m_observations), std::move(results)};
    }

private:
    /// Among the tensors that the guided program returns.
    struct Places {
        size_t own = 0;
        std::optional<size_t> scores;
    };

    Program guidedProgram() {
        Program program = m_model.program();
        program.convention.reset();
        Rewriter rewriter(program.graph);
        std::vector<std::string> extra;
        const auto addOutput = [&, first = outputValues(m_graph).size()](const std::string& value) {
            extra.push_back(value);
            return first + extra.size() - 1;
        };
        auto observation = m_observations.begin();
        for (size_t position = 0; position < m_graph.nodes.size(); ++position) {
            const Node& node = m_graph.nodes[position];
            rewriter.keep(node);
            const std::vector<std::string> operands = program.graph.nodes.back().operands();
            for (; observation != m_observations.end() && observation->tap.node == position; ++observation) {
                Places& places = m_places.emplace_back();
                if (ranks(node) && observation->tap.value == node.results.back())
                    places.scores = addOutput(rewriter.clone(operands.front()));
                places.own = addOutput(guide(rewriter, *observation));
            }
        }
        rewriter.finish();
        for (const std::string& value : extra)
            program.graph.outputs.push_back({.value = ValueRef{value}});
        return program;
    }

    /// Makes later nodes read the converter's value, and returns the name that keeps the reference's.
    std::string guide(Rewriter& rewriter, const Observation& observation) const {
        const std::string& value = observation.tap.value;
        const Recording::View& recorded = m_recording.tensors.at(value);
        if (observation.converted.shape() != recorded.shape ||
            isComplex(observation.converted.dtype()) != isComplex(recorded.dtype))
            return rewriter.clone(value);
        const std::vector<std::pair<std::string, Argument>> arguments{
            {"self", ValueRef{value}},
            {"src", ValueRef{rewriter.addConstant(observation.converted.contiguous())}}};
        // Both copies keep the reference's dtype and strides, on which later views rely.
        if (isInPlace(m_recording, observation.tap)) {
            std::string own = rewriter.clone(value);
            rewriter.call("aten.copy_.default", arguments, m_graph.typeOf(value));
            return own;
        }
        rewriter.redirect(value, rewriter.call("aten.copy.default", arguments, m_graph.typeOf(value)));
        return value;
    }

    bool isConvertersOwn(const std::string& value) const {
        const auto isTapped = [&](const Observation& other) { return other.tap.value == value; };
        const Input* input = m_index.findInput(value);
        // A converter may have rounded a weight, and under a lower precision an input too.
        return input != nullptr ? !input->isWeight() && m_tolerance.precision == DType::Float32
                                : std::ranges::any_of(m_observations, isTapped);
    }

    void judge(Observation& observation, const Tensor* scores) const {
        const auto& [tap, converted, own, _] = observation;
        const Node& node = m_graph.nodes[tap.node];
        Comparison& result = observation.comparison;
        result = compareValue(m_graph, m_index, tap.value, own, converted, m_tolerance);
        if (result.difference == Difference::None || result.difference == Difference::Shape)
            return;
        if (isFloating(own.dtype()) && !m_index.isOutput(tap.value))
            result = compareValue(m_graph, m_index, tap.value, own, withMasksOf(own, converted), m_tolerance);
        if (result.difference == Difference::None)
            return;
        if (isRandom(node) && result.difference != Difference::NonFinite) {
            excuse(result, Excuse::Randomness);
        } else if (scores != nullptr ? isTie(node, *scores, isConvertersOwn(node.operands().front()), own,
                                             converted, m_tolerance)
                                     : ranks(node) && differsOnlyInOrder(node, own, converted, m_tolerance)) {
            excuse(result, Excuse::Tie);
        }
    }

    void excuseRounding(const std::vector<Tensor>& precise) {
        for (size_t i = 0; i < m_observations.size(); ++i) {
            Observation& seen = m_observations[i];
            if (isWrong(seen) &&
                isRoundingNoise(seen.own, precise.at(m_places[i].own), seen.converted, m_tolerance))
                excuse(seen.comparison, Excuse::Rounding);
        }
    }

    /// Values may have rounded to other steps between two taps.
    void excuseSteps(const std::vector<Tensor>& dithered) {
        for (size_t i = 0; i < m_observations.size(); ++i) {
            Observation& seen = m_observations[i];
            if (isWrong(seen) && isFloating(seen.own.dtype()) &&
                isQuantisationNoise(seen.own, dithered.at(m_places[i].own), seen.converted))
                excuse(seen.comparison, Excuse::Quantisation);
        }
    }

    const Model& m_model;
    const Graph& m_graph;
    GraphIndex m_index;
    const Recording& m_recording;
    Tolerance m_tolerance;
    std::vector<Observation> m_observations;
    std::vector<Places> m_places;
};

} // namespace

Comparison compareValue(const Graph& graph, const GraphIndex& index, const std::string& value,
                        const Tensor& expected, const Tensor& actual, const Tolerance& tolerance) {
    const auto quantisation = quantisationOf(graph, index, value);
    return quantisation ? compareQuantised(expected, actual, *quantisation, tolerance)
                        : compare(expected, actual, tolerance);
}

std::vector<Comparison> compareOutputs(const Graph& graph, const std::vector<Tensor>& expected,
                                       const std::vector<Tensor>& actual, const Tolerance& tolerance) {
    const GraphIndex index(graph);
    std::vector<Comparison> comparisons;
    for (const std::string& value : outputValues(graph)) {
        const size_t i = comparisons.size();
        comparisons.push_back(compareValue(graph, index, value, expected.at(i), actual.at(i), tolerance));
    }
    return comparisons;
}

bool areFarWorse(const std::vector<Comparison>& these, const std::vector<Comparison>& those) {
    constexpr double kFactor = 8;
    const auto errorOf = [](const Comparison& output) {
        const bool hasNoSize =
            output.difference == Difference::NonFinite || output.difference == Difference::Shape;
        return hasNoSize ? INFINITY : output.largestError;
    };
    for (size_t i = 0; i < these.size(); ++i) {
        if (these[i].difference != Difference::None && errorOf(these[i]) > kFactor * errorOf(those.at(i)))
            return true;
    }
    return false;
}

std::optional<Retrace> retrace(const Model& model, const Recording& recording, const std::vector<Tap>& taps,
                               const std::vector<Tensor>& values, Reference& reference,
                               const Tolerance& tolerance, const Limits& limits) {
    Retracer retracer(model, recording, tolerance);
    for (size_t i = 0; i < taps.size(); ++i)
        retracer.observe(taps[i], values.at(i));
    return std::move(retracer).run(reference, limits);
}

bool isMisread(const Model& model, const Recording& recording, const Tap& tap, const Tensor& value,
               const std::vector<Tensor>& outputs, Reference& reference, const Tolerance& tolerance,
               const Limits& limits) {
    // litert-torch returns a quantised value with its axes in the order that its kernels use.
    const Shape& shape = recording.tensors.at(tap.value).shape;
    if (shape != value.shape() && std::ranges::is_permutation(shape, value.shape()))
        return std::ranges::equal(recordedOutputs(model.graph(), recording), outputs, {}, &Tensor::shape,
                                  &Tensor::shape);
    // A given tolerance spares the run in float64.
    const auto guided = retrace(model, recording, {tap}, {value}, reference, {.rtol = 0}, limits);
    const Graph& graph = model.graph();
    return guided &&
           areFarWorse(compareOutputs(graph, guided->outputs, outputs, tolerance),
                       compareOutputs(graph, recordedOutputs(graph, recording), outputs, tolerance));
}

std::vector<Tensor> recordedOutputs(const Graph& graph, const Recording& recording) {
    std::vector<Tensor> outputs;
    for (const std::string& value : outputValues(graph))
        outputs.push_back(std::get<Tensor>(recording.valueAt(value, graph.nodes.size())));
    return outputs;
}

Tensor recordedValue(const Recording& recording, const Tap& tap) {
    return std::get<Tensor>(recording.valueAt(tap.value, tap.node + 1));
}

} // namespace fxsleuth::numerics

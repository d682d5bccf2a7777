#include "core/converter/numerics/taps.h"

#include "core/converter/numerics/operator_kinds.h"
#include "core/converter/numerics/rewriter.h"
#include "core/graph/uses.h"
#include "core/support/error.h"

#include <algorithm>

namespace fxsleuth::numerics {
namespace {

const std::vector<Recording::Version>& versionsOf(const Recording& recording, const Tap& tap) {
    return recording.storages.at(recording.tensors.at(tap.value).storage);
}

bool isOverwritten(const Recording& recording, const Tap& tap) {
    return versionsOf(recording, tap).back().since > tap.node + 1;
}

} // namespace

bool isInPlace(const Recording& recording, const Tap& tap) {
    return std::ranges::count(recording.writes.at(tap.node), recording.tensors.at(tap.value).storage) > 0;
}

bool isView(const Recording& recording, const Tap& tap) {
    return versionsOf(recording, tap).front().since <= tap.node && !isInPlace(recording, tap);
}

bool canTap(const Graph& graph, const Recording& recording, const Tap& tap) {
    const auto view = recording.tensors.find(tap.value);
    return view != recording.tensors.end() && elementCount(view->second.shape) > 0 &&
           graph.typeOf(tap.value).layout == Layout::Strided && !isUninitialised(graph.nodes[tap.node]) &&
           !(isView(recording, tap) && isOverwritten(recording, tap));
}

std::vector<bool> findConstantNodes(const Graph& graph, const Recording& recording) {
    const GraphIndex index(graph);
    std::vector<bool> isConstant;
    const auto holdsConstant = [&](const std::string& value) {
        const auto view = recording.tensors.find(value);
        if (view != recording.tensors.end() && recording.storages[view->second.storage].size() > 1)
            return false;
        const auto producer = index.producerOf(value);
        return producer ? bool(isConstant[*producer]) : index.findInput(value)->isWeight();
    };
    for (const Node& node : graph.nodes)
        isConstant.push_back(!isRandom(node) && std::ranges::all_of(node.operands(), holdsConstant));
    return isConstant;
}

std::optional<size_t> findAmongOutputs(const std::vector<std::string>& outputs, const Recording& recording,
                                       const Tap& tap) {
    const auto found = std::ranges::find(outputs, tap.value);
    if (found == outputs.end() || isOverwritten(recording, tap))
        return std::nullopt;
    return found - outputs.begin();
}

TappedArtifact::TappedArtifact(const Model& model, const Recording& recording, const std::vector<Tap>& taps,
                               Converter& converter, const Limits& limits)
    : m_converter(converter) {
    const GraphIndex index(model.graph());
    const std::vector<std::string> outputs = outputValues(model.graph());
    m_ownOutputs = m_allOutputs = outputs.size();

    Program program = model.program();
    program.convention.reset();
    // Converters differ on whether they return a size.
    std::erase_if(program.graph.outputs, [&](const Output& output) {
        const auto* value = output.value.as<ValueRef>();
        return output.isForUser() && (value == nullptr || !model.graph().typeOf(value->name).isTensor());
    });
    Rewriter rewriter(program.graph);
    auto tap = taps.begin();
    for (size_t position = 0; position < rewriter.originalNodes().size(); ++position) {
        rewriter.keep(rewriter.originalNodes()[position]);
        for (; tap != taps.end() && tap->node == position; ++tap) {
            const std::optional<size_t> place = findAmongOutputs(outputs, recording, *tap);
            m_places.push_back(place ? *place : m_allOutputs++);
            if (place)
                continue;
            const bool needsCopy = isOverwritten(recording, *tap) || index.isOutput(tap->value);
            program.graph.outputs.push_back(
                {.value = ValueRef{needsCopy ? rewriter.clone(tap->value) : tap->value}});
        }
    }
    try {
        const Conversion conversion =
            converter.convert(Model::store(std::move(program), model.options().operators), {}, limits);
        m_artifact = conversion.artifact;
        m_refusal = conversion.failure.value_or(Failure());
    } catch (const Error& error) {
        // The model itself converts, so the set-up is sound and the taps are the cause.
        m_refusal = {.message = error.what()};
    }
}

std::optional<Readings> TappedArtifact::read(const std::vector<Datum>& inputs, const Limits& limits) {
    if (!m_artifact)
        return std::nullopt;
    Execution execution;
    try {
        execution = m_converter.run(*m_artifact, {tensorsIn(inputs), m_allOutputs}, limits);
    } catch (const Error& error) {
        execution.failure = {.kind = Failure::Kind::Run, .message = error.what()};
    }
    if (execution.failure || execution.outputs.size() != m_allOutputs) {
        m_refusal = execution.failure.value_or(Failure{
            .kind = Failure::Kind::Run,
            .message = fmt::format("it returns {} of {} outputs", execution.outputs.size(), m_allOutputs)});
        return std::nullopt;
    }
    Readings readings{.outputs = execution.outputs};
    readings.outputs.resize(m_ownOutputs);
    for (const size_t place : m_places)
        readings.values.push_back(execution.outputs[place]);
    return readings;
}

} // namespace fxsleuth::numerics

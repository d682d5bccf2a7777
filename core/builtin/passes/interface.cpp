#include "core/builtin/passes/interface.h"

#include "core/builtin/passes/control_flow.h"
#include "core/builtin/passes/state.h"
#include "core/builtin/tfl/tfl.h"
#include "core/graph/uses.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// The values that depend on the elements of an input, and not only on constants and shapes.
std::unordered_set<std::string> findVaryingValues(const Graph& graph) {
    std::unordered_set<std::string> varying;
    for (const Input* input : graph.userInputs())
        varying.insert(input->name);
    const auto varies = [&](const std::string& name) { return varying.contains(name); };
    for (const Node& node : graph.nodes) {
        if (node.op != "tfl.SHAPE" && std::ranges::any_of(node.operands(), varies))
            varying.insert(node.results.begin(), node.results.end());
    }
    return varying;
}

/// LiteRT computes what it can while it allocates, and corrupts its heap if that is a body's output, whose
/// memory is the caller's. It never does so with SLICE.
void postponeFixedOutputs(Graph& body) {
    const std::unordered_set<std::string> varying = findVaryingValues(body);
    const Node source{.name = "output"};
    Builder builder = resumeBuilding(body, source);
    for (Output& output : body.outputs) {
        const Value value = builder.value(output.value.toValueName());
        if (varying.contains(value.name) || value.count() == 0)
            continue;
        const Value flat = tfl::reshape(value, {value.count()});
        const ArgumentList whole{tfl::integers(builder, {0}), tfl::integers(builder, {-1})};
        output.value = tfl::reshape(tfl::op("SLICE", flat, whole, flat.dtype, flat.shape), value.shape);
    }
}

} // namespace

std::vector<std::string> outputNames(const Program& program, const Graph& lowered) {
    std::vector<std::string> names = outputValues(program.graph);
    for (const Output& output : lowered.outputs) {
        if (output.kind == OutputKind::InputMutation)
            names.push_back(output.target + "_updated");
    }
    return names;
}

/// LiteRT wants each output to be a tensor of its own that an operator writes.
void lowerInterface(Graph& graph, PassContext& context) {
    std::erase_if(graph.outputs, [&](const Output& output) {
        const auto* value = output.value.as<ValueRef>();
        return value == nullptr || !graph.typeOf(value->name).isTensor();
    });
    try {
        context.isBody ? postponeFixedOutputs(graph) : lowerState(graph);
    } catch (const Error& error) {
        const char* subject =
            context.isBody ? "a body's result cannot be returned" : "the state cannot be kept";
        context.refusals.push_back({{}, fmt::format("{}: {}", subject, error.what())});
        return;
    }
    std::unordered_set<std::string> available;
    for (const Node& node : graph.nodes)
        available.insert(node.results.begin(), node.results.end());

    const Graph& program = context.program.graph;
    const std::vector<std::string> names =
        context.isBody ? std::vector<std::string>() : outputValues(program);
    Builder builder(graph, NamePool(graph));
    for (size_t i = 0; i < graph.outputs.size(); ++i) {
        const Value value = builder.value(graph.outputs[i].value.toValueName());
        if (available.erase(value.name) > 0)
            continue;
        Node source{.name = "output"};
        const auto origin = std::ranges::find_if(program.nodes, [&](const Node& node) {
            return i < names.size() && std::ranges::count(node.results, names[i]) > 0;
        });
        if (origin != program.nodes.end())
            source.origins = {origin->name};
        builder.setSource(source);
        try {
            graph.outputs[i].value = tfl::copy(value, value.shape);
        } catch (const Error& error) {
            context.refusals.push_back(
                {source, fmt::format("the output {} cannot be returned: {}", value.name, error.what())});
        }
    }
}

} // namespace fxsleuth::builtin

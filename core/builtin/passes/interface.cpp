#include "core/builtin/passes/interface.h"

#include "core/builtin/file/writer.h"
#include "core/builtin/passes/control_flow.h"
#include "core/builtin/state.h"
#include "core/builtin/tfl/tfl.h"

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

Values lowerControlFlow(const Call& call) {
    std::optional<ControlFlow> flow = ControlFlow::of(call.node);
    require(flow.has_value(), "there is no lowering of {} to LiteRT", call.node.op);
    std::vector<NamedArgument> arguments;
    std::vector<ValueType> types;
    const auto addOperand = [&](const Argument& operand) {
        arguments.push_back({"", operand, NamedArgument::Passing::Positional});
    };
    const auto addBody = [&](const char* option, size_t index) {
        const std::string& name = call.argument(index + (flow->isLoop() ? 0 : 1)).as<Subgraph>()->name;
        arguments.push_back({option,
                             Subgraph{name, std::make_shared<const Graph>(std::move(flow->bodies.at(index)))},
                             NamedArgument::Passing::Keyword});
    };
    if (!flow->isLoop())
        addOperand(flow->predicate);
    std::ranges::for_each(flow->carried, addOperand);
    std::ranges::for_each(flow->shared, addOperand);
    types.reserve(call.node.results.size() + flow->shared.size());
    for (size_t i = 0; i < call.node.results.size(); ++i)
        types.push_back(tensorType(call.dtype(i), call.shape(i)));

    // WHILE has only carries, but does not copy one that its step returns untouched and that nothing reads.
    for (size_t i = 0; flow->isLoop() && i < flow->shared.size(); ++i) {
        flow->step().outputs.push_back(
            {.value = ValueRef{bodyInput(flow->step(), flow->carried.size() + i)->name}});
        const Value operand = call.builder.value(flow->shared[i].toValueName());
        types.push_back(tensorType(operand.dtype, operand.shape));
    }
    addBody(flow->isLoop() ? "cond_subgraph_index" : "then_subgraph_index", 0);
    addBody(flow->isLoop() ? "body_subgraph_index" : "else_subgraph_index", 1);

    const std::vector<std::string> names =
        call.builder.add(flow->isLoop() ? "tfl.WHILE" : "tfl.IF", arguments, types);
    Values results;
    for (size_t i = 0; i < call.node.results.size(); ++i)
        results.push_back(call.builder.value(names[i]));
    return results;
}

std::vector<std::string> outputNames(const Program& program, const Graph& lowered) {
    std::vector<std::string> names = tensorOutputNames(program.graph);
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
        context.isBody ? std::vector<std::string>() : tensorOutputNames(program);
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

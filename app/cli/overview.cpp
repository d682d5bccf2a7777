#include "app/cli/overview.h"

#include "core/graph/print.h"

#include <algorithm>

namespace fxsleuth::cli {
namespace {

void countOperators(const Graph& graph, std::map<std::string, size_t>& counts) {
    for (const Node& node : graph.nodes) {
        ++counts[node.op];
        for (const NamedArgument& argument : node.arguments) {
            if (const auto* subgraph = argument.value.as<Subgraph>())
                countOperators(*subgraph->graph, counts);
        }
    }
}

Overview::Slot slotOf(const Graph& graph, const Argument& value, std::string_view kind,
                      const std::string& target) {
    Overview::Slot slot{.kind = std::string(kind), .target = target};
    if (const auto* reference = value.as<ValueRef>()) {
        slot.name = reference->name;
        slot.type = &graph.typeOf(reference->name);
    } else {
        slot.literal = formatArgument(value);
    }
    return slot;
}

void addInputs(const Graph& graph, bool onlyWeights, Overview& overview) {
    for (const Input& input : graph.inputs) {
        if (onlyWeights && !input.isWeight())
            continue;
        const Argument value = input.literal.value_or(ValueRef{input.name});
        Overview::Slot slot = slotOf(graph, value, nameOf(input.kind), input.target);
        slot.name = input.name;
        slot.isPersistent = input.isPersistent;
        (input.isWeight() ? overview.weights : overview.inputs).push_back(std::move(slot));
        if (const Tensor* data = graph.findWeight(input.name))
            overview.weightBytes += data->byteSize();
    }
    // In an artifact, subgraphs and delegates hold weights of their own.
    for (const Node& node : graph.nodes) {
        for (const NamedArgument& argument : node.arguments) {
            if (const auto* subgraph = argument.value.as<Subgraph>())
                addInputs(*subgraph->graph, true, overview);
        }
    }
}

} // namespace

Overview overviewOf(const Graph& graph) {
    Overview overview;
    addInputs(graph, false, overview);
    for (const Output& output : graph.outputs)
        overview.outputs.push_back(slotOf(graph, output.value, nameOf(output.kind), output.target));

    std::map<std::string, size_t> counts;
    countOperators(graph, counts);
    overview.operators.assign(counts.begin(), counts.end());
    std::ranges::stable_sort(overview.operators, std::greater(), &std::pair<std::string, size_t>::second);
    return overview;
}

} // namespace fxsleuth::cli

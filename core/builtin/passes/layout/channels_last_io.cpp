#include "core/builtin/passes/layout/channels_last_io.h"

#include "core/builtin/aten.h"
#include "core/builtin/passes/layout/orders.h"
#include "core/builtin/renaming.h"

namespace fxsleuth::builtin {
namespace {

constexpr int64_t kImageRank = 4;

bool isImage(const ValueType& type) {
    return type.isTensor() && std::ssize(type.shape) == kImageRank;
}

/// Unlike aten::permute, it merges with nothing, so the choice of layouts sees the model as it is.
Value addPermutation(const Value& x, const Shape& order) {
    return x.builder->call("aten.permute.default", {x, order}, x.dtype, permuted(x.shape, order));
}

} // namespace

std::vector<std::pair<size_t, Shape>> putInterfaceChannelsLast(Graph& graph) {
    const Shape order = channelsLastOrder(kImageRank);
    Builder builder(graph, NamePool(graph));
    std::vector<Node> nodes = std::exchange(graph.nodes, {});
    std::vector<std::pair<size_t, Shape>> permutations;

    Replacements restored;
    for (const Input* input : graph.userInputs()) {
        if (input->literal || !isImage(graph.typeOf(input->name)))
            continue;
        const Value given = builder.value(input->name);
        graph.types[input->name] = tensorType(given.dtype, permuted(given.shape, order));
        const Node source{.name = input->name};
        builder.setSource(source);
        restored[input->name] = addPermutation(builder.value(input->name), inversePermutation(order)).name;
        permutations.emplace_back(graph.nodes.size() - 1, firstIntegers(kImageRank));
    }
    const auto resolve = renaming(restored);
    for (Node& node : nodes) {
        node.replaceOperands(resolve);
        builder.append(std::move(node));
    }

    for (Output& output : graph.outputs) {
        output.value.replaceValues(resolve);
        const auto* value = output.value.as<ValueRef>();
        const bool isVisible = output.isForUser() || output.kind == OutputKind::InputMutation;
        if (!isVisible || value == nullptr || !isImage(graph.typeOf(value->name)))
            continue;
        const Node* producer = builder.producerOf(value->name);
        const Node source = producer != nullptr ? *producer : Node{.name = value->name};
        builder.setSource(source);
        const Value moved = addPermutation(builder.value(value->name), order);
        if (moved.constant() == nullptr)
            permutations.emplace_back(graph.nodes.size() - 1, order);
        output.value = moved;
    }
    return permutations;
}

} // namespace fxsleuth::builtin

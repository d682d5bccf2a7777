#include "core/builtin/aten.h"
#include "core/builtin/passes/layout/channels_last_io.h"
#include "core/builtin/passes/layout/orders.h"
#include "core/builtin/passes/layout/reorderings.h"
#include "core/builtin/passes/passes.h"
#include "core/builtin/passes/patterns/patterns.h"

#include <fmt/ranges.h>

#include <algorithm>

// A reordered node is wrapped in permutations. Where two such nodes meet, these cancel.
namespace fxsleuth::builtin {
namespace {

/// All who need a value in one order share a transpose.
Value inOrder(const Value& value, const Shape& order) {
    if (std::ranges::is_sorted(order))
        return value;
    const std::string key = fmt::format("{} in the order {}", value.name, order);
    return value.builder->value(
        value.builder->remember(key, [&] { return aten::permute(value, order).name; }));
}

Value reorderOperand(const Value& operand, size_t position, const Reordering& reordering) {
    Value moved = inOrder(operand, reordering.orderOf(position, operand.rank()));
    const Shape& order = reordering.operandOrder;
    if (reordering.role != LayoutRole::Elementwise || operand.rank() == std::ssize(order))
        return moved;
    // The axes that broadcasting adds may no longer come first.
    Sizes shape = permuted(padToRank(operand.shape, order.size()), order);
    shape.erase(shape.begin(), std::ranges::find_if(shape, [](const Size& size) { return size != 1; }));
    return aten::reshape(moved, shape);
}

/// Pairs of amounts, from the last axis to the first.
Argument reorderPadding(const ArgumentList& amounts, const Shape& order) {
    ArgumentList moved;
    for (size_t i = order.size(); i-- > 0;) {
        const size_t pair = order.size() - 1 - order[i];
        moved.push_back(amounts.at(2 * pair));
        moved.push_back(amounts.at(2 * pair + 1));
    }
    return moved;
}

Argument reorderAxes(const Argument& axes, const Shape& order) {
    const Shape places = inversePermutation(order);
    Shape moved = axesIn(axes);
    for (int64_t& axis : moved)
        axis = places.at(axis);
    return axes.as<int64_t>() != nullptr ? Argument(moved.front()) : Argument(moved);
}

std::vector<NamedArgument> reorderArguments(const Call& call, const Reordering& reordering) {
    std::vector<NamedArgument> arguments = call.node.arguments;
    for (size_t i = 0; i < arguments.size(); ++i) {
        arguments[i].value.replaceValues([&](const std::string& name) -> Argument {
            if (!call.builder.graph().typeOf(name).isTensor())
                return ValueRef{name};
            return reorderOperand(call.builder.value(name), i, reordering);
        });
    }
    if (call.node.op == "aten.constant_pad_nd.default") {
        arguments.at(1).value = reorderPadding(call["pad"].toList(), reordering.operandOrder);
    } else if (call.node.op == "aten.reshape.default" || call.node.op == "aten.expand.default") {
        arguments.at(1).value = call.builder.numbers(permuted(call.shape(), reordering.resultOrder));
    } else if (reordering.role == LayoutRole::AlongAxes) {
        Argument& axes = arguments[findAxisArgument(call.node).value()].value;
        axes = reorderAxes(axes, reordering.operandOrder);
    }
    return arguments;
}

Values reorder(const Call& call, const Reordering& reordering) {
    const Node& node = call.node;
    const std::string op = reordering.isRequired() ? "nhwc" + node.op.substr(node.op.find('.')) : node.op;
    std::vector<ValueType> types;
    types.reserve(node.results.size());
    for (size_t i = 0; i < node.results.size(); ++i)
        types.push_back(tensorType(call.dtype(i), permuted(call.shape(i), reordering.resultOrder)));
    Values results;
    for (const std::string& result :
         call.builder.add(op, reorderArguments(call, reordering), std::move(types)))
        results.push_back(
            aten::permute(call.builder.value(result), inversePermutation(reordering.resultOrder)));
    return results;
}

bool needsChannelsLast(const Node& node) {
    const Lowering* lowering = findLowering(node.op);
    return lowering != nullptr && lowering->layout == LayoutRole::ChannelsLast;
}

Reorderings chooseReorderings(const Graph& graph, const std::vector<std::pair<size_t, Shape>>& permutations) {
    const GraphIndex index(graph);
    Reorderings reorderings = proposeReorderings(graph, index, permutations);
    keepCheapest(reorderings, graph, index);
    return reorderings;
}

} // namespace

bool chooseLayouts(Graph& graph, PassContext& context) {
    std::vector<std::pair<size_t, Shape>> permutations;
    const size_t inputsBefore = graph.inputs.size();
    if (context.settings.builtin.hasChannelsLastIo && !context.isBody)
        permutations = putInterfaceChannelsLast(graph);
    else if (std::ranges::none_of(graph.nodes, needsChannelsLast))
        return false;
    const Reorderings reorderings = chooseReorderings(graph, permutations);
    if (std::ranges::none_of(reorderings, &std::optional<Reordering>::has_value) &&
        graph.inputs.size() == inputsBefore)
        return false;

    auto next = reorderings.begin();
    const Rewriter rewriter = [&](const Call& call) -> std::optional<Values> {
        const std::optional<Reordering>& reordering = *next++;
        if (call.node.op == "aten.permute.default")
            return mergePermutations(call);
        return reordering ? std::optional(reorder(call, *reordering)) : std::nullopt;
    };
    rewrite(graph, rewriter);
    removeDeadCode(graph, context);
    return true;
}

} // namespace fxsleuth::builtin

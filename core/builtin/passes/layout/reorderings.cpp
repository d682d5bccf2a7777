#include "core/builtin/passes/layout/reorderings.h"

#include "core/builtin/passes/layout/orders.h"

#include <algorithm>
#include <deque>

namespace fxsleuth::builtin {
namespace {

/// XNNPACK and LiteRT's TRANSPOSE take no more.
constexpr size_t kMaxRank = 6;

LayoutRole roleOf(const Node& node) {
    if (node.op == "aten.expand.default")
        return LayoutRole::Elementwise;
    const Lowering* lowering = findLowering(node.op);
    return lowering != nullptr ? lowering->layout : LayoutRole::Fixed;
}

class Proposer {
public:
    Proposer(const Graph& graph, const GraphIndex& index)
        : m_graph(graph), m_index(index), m_proposals(graph.nodes.size()) {}

    void startAtKernels() {
        for (size_t i = 0; i < m_graph.nodes.size(); ++i) {
            const Node& node = m_graph.nodes[i];
            if (roleOf(node) != LayoutRole::ChannelsLast || !givesTensors(node))
                continue;
            if (const int64_t rank = rankOf(node.results.front()); rank >= 3)
                accept(i, Reordering{LayoutRole::ChannelsLast, channelsLastOrder(rank),
                                     channelsLastOrder(rank)});
        }
    }

    void startAt(size_t position, const Shape& operandOrder) {
        accept(position, follow(m_graph.nodes[position], operandOrder));
    }

    /// Breadth first, so that each node hears from the nearest start.
    Reorderings spread() && {
        for (; !m_queue.empty(); m_queue.pop_front()) {
            const Node& node = m_graph.nodes[m_queue.front()];
            const Reordering& proposal = *m_proposals[m_queue.front()];
            for (const std::string& result : node.results)
                offer(result, proposal.resultOrder);
            for (size_t i = 0; i < node.arguments.size(); ++i) {
                node.arguments[i].value.forEachValue([&](const std::string& operand) {
                    offer(operand, proposal.orderOf(i, rankOf(operand)));
                });
            }
        }
        return std::move(m_proposals);
    }

private:
    int64_t rankOf(const std::string& value) const { return std::ssize(m_graph.typeOf(value).shape); }
    Sizes shapeOf(const std::string& value) const { return sizesOf(m_graph.typeOf(value)); }

    bool givesTensors(const Node& node) const {
        return !node.results.empty() && std::ranges::all_of(node.results, [&](const std::string& result) {
            return !result.empty() && m_graph.typeOf(result).isTensor() &&
                   rankOf(result) == rankOf(node.results.front());
        });
    }

    void accept(size_t position, std::optional<Reordering> proposal) {
        if (!proposal || std::max(proposal->operandOrder.size(), proposal->resultOrder.size()) > kMaxRank)
            return;
        m_proposals[position] = std::move(proposal);
        m_queue.push_back(position);
    }

    /// Tells a value's producer and users that a neighbour would have it in this order.
    void offer(const std::string& value, const Shape& order) {
        if (std::ranges::is_sorted(order) || m_graph.findWeight(value) != nullptr ||
            !m_offered.insert(value).second)
            return;
        const auto isOpen = [&](size_t node) {
            return !m_proposals[node] && givesTensors(m_graph.nodes[node]);
        };
        if (const std::optional<size_t> producer = m_index.producerOf(value); producer && isOpen(*producer))
            accept(*producer, lead(m_graph.nodes[*producer], order));
        for (const size_t user : m_index.usersOf(value)) {
            if (isOpen(user) && isLedBy(m_graph.nodes[user], value))
                accept(user, follow(m_graph.nodes[user], order));
        }
    }

    /// Whether the operand's order settles the node's.
    bool isLedBy(const Node& node, const std::string& operand) const {
        if (roleOf(node) == LayoutRole::Elementwise)
            return rankOf(operand) == rankOf(node.results.front());
        bool isFirst = false;
        node.arguments.front().value.forEachValue(
            [&](const std::string& name) { isFirst |= name == operand; });
        return isFirst;
    }

    /// How the node runs if its data comes in this order.
    std::optional<Reordering> follow(const Node& node, const Shape& order) const {
        const LayoutRole role = roleOf(node);
        const std::optional<Shape> resultOrder = resultOrderOf(node, role, order);
        if (!resultOrder || std::ssize(*resultOrder) != rankOf(node.results.front()))
            return std::nullopt;
        return Reordering{role, order, *resultOrder};
    }

    std::optional<Shape> resultOrderOf(const Node& node, LayoutRole role, const Shape& order) const {
        const std::string& result = node.results.front();
        if (node.op == "aten.permute.default")
            return permuted(inversePermutation(node.argument("dims").toInts()), order);
        if (node.op == "aten.reshape.default")
            return orderAfterReshape(order, shapeOf(node.argument("self").toValueName()), shapeOf(result));
        if (node.op == "aten._softmax.default")
            return order.back() + 1 == std::ssize(order) ? std::optional(order) : std::nullopt;
        if (role == LayoutRole::Elementwise || node.op == "aten.constant_pad_nd.default")
            return order;
        const std::optional<size_t> axes = findAxisArgument(node);
        if (role != LayoutRole::AlongAxes || !axes)
            return std::nullopt;
        return rankOf(result) == std::ssize(order) ? order
                                                   : orderWithout(order, axesIn(node.arguments[*axes].value));
    }

    /// How the node runs if it is to give its results in this order.
    std::optional<Reordering> lead(const Node& node, const Shape& order) const {
        if (node.op == "aten.permute.default")
            return follow(node, permuted(node.argument("dims").toInts(), order));
        if (node.op == "aten.reshape.default") {
            const std::optional<Shape> before = orderAfterReshape(
                order, shapeOf(node.results.front()), shapeOf(node.argument("self").toValueName()));
            return before ? std::optional(Reordering{LayoutRole::Fixed, *before, order}) : std::nullopt;
        }
        const auto* data = node.arguments.empty() ? nullptr : node.arguments.front().value.as<ValueRef>();
        const bool dropsAxes = data != nullptr && rankOf(data->name) > std::ssize(order);
        return dropsAxes ? std::nullopt : follow(node, order);
    }

    const Graph& m_graph;
    const GraphIndex& m_index;
    Reorderings m_proposals;
    std::deque<size_t> m_queue;
    std::unordered_set<std::string_view> m_offered;
};

} // namespace

Shape Reordering::orderOf(size_t position, int64_t rank) const {
    if (role == LayoutRole::Elementwise)
        return trailingOrder(operandOrder, rank);
    const bool isMoved = rank == std::ssize(operandOrder) && (position == 0 || isRequired());
    return isMoved ? operandOrder : firstIntegers(rank);
}

std::optional<size_t> findAxisArgument(const Node& node) {
    for (size_t i = 0; i < node.arguments.size(); ++i) {
        const auto& [name, value, passing, unknownFields] = node.arguments[i];
        if ((name == "dim" || name == "dims" || name == "axis") && !value.isNone())
            return i;
    }
    return std::nullopt;
}

Shape axesIn(const Argument& argument) {
    return argument.as<int64_t>() != nullptr ? Shape{argument.toInt()} : argument.toInts();
}

Reorderings proposeReorderings(const Graph& graph, const GraphIndex& index,
                               const std::vector<std::pair<size_t, Shape>>& permutations) {
    Proposer proposer(graph, index);
    proposer.startAtKernels();
    for (const auto& [position, operandOrder] : permutations)
        proposer.startAt(position, operandOrder);
    return std::move(proposer).spread();
}

} // namespace fxsleuth::builtin

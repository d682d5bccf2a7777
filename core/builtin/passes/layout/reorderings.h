#pragma once

#include "core/builtin/rules.h"
#include "core/graph/graph_index.h"

namespace fxsleuth::builtin {

/// How a node would run on tensors whose axes are in another order than PyTorch's. See orders.h.
struct Reordering {
    /// Permutations and reshapes are Fixed here, though they can follow an order in ways of their own.
    LayoutRole role = LayoutRole::Fixed;
    Shape operandOrder;
    Shape resultOrder;

    /// The order in which it reads a tensor of this rank from the argument at this position.
    Shape orderOf(size_t position, int64_t rank) const;
    bool isRequired() const { return role == LayoutRole::ChannelsLast; }
};

/// One for each node; empty where it runs in PyTorch's order.
using Reorderings = std::vector<std::optional<Reordering>>;

/// The position of the argument that names the axes of an AlongAxes operator.
std::optional<size_t> findAxisArgument(const Node& node);
/// Those axes.
Shape axesIn(const Argument& argument);

/// Offers each node the order that would spare it a transpose to or from a channels-last kernel, if there is
/// one. The order also spreads from the nodes at `permutations`, as if these were to vanish.
Reorderings proposeReorderings(const Graph& graph, const GraphIndex& index,
                               const std::vector<std::pair<size_t, Shape>>& permutations);

/// Drops the proposals that are best not taken, so that transposes move as few bytes as possible.
void keepCheapest(Reorderings& reorderings, const Graph& graph, const GraphIndex& index);

} // namespace fxsleuth::builtin

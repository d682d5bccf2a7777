#pragma once

#include "core/builtin/passes/passes.h"
#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// A node where a pattern may end. The nodes before it have been rewritten already.
struct Site : Call {
    /// How many operands and outputs name each value.
    const std::unordered_map<std::string, int>& uses;

    /// A copy of the node that gives the value, if it is this operator.
    std::optional<Node> producer(const Value& value, std::string_view op) const;
    /// Whether the value, and so its producer, goes when its user does.
    bool isUsedOnce(const Value& value) const;
    /// A copy of the node that gives the value, if that is used once.
    std::optional<Node> soleProducer(const Value& value) const;
    std::optional<Node> soleProducer(const Value& value, std::string_view op) const;

    Value operandOf(const Node& other, size_t position = 0) const;
    /// Adds an edited copy of a node with one result, of the same type.
    Value add(Node edited) const;
    /// Repeats a chain of nodes, listed from last to first, with `x` as the first operand of the first.
    Value repeat(const std::vector<Node>& chain, Value x) const;
};

/// Returns what replaces the node's only result, or nothing to keep the node.
struct Pattern {
    std::string_view op;
    std::optional<Value> (*rule)(const Site& site);
};

enum class Duplicates { Keep, Merge };

/// One sweep over the graph, in which the first pattern that applies replaces each node. A replacement takes
/// over the origins of the nodes that it makes needless, which are removed. Quantised tensors
/// are left alone. Returns whether anything changed.
bool applyPatterns(Graph& graph, PassContext& context, std::span<const Pattern> patterns,
                   Duplicates duplicates = Duplicates::Keep);

/// The number that fills a constant.
std::optional<double> uniformValue(const Value& value);

} // namespace fxsleuth::builtin

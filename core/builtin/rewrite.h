#pragma once

#include "core/builtin/builder.h"

#include <unordered_set>

namespace fxsleuth::builtin {

/// A node that is being rewritten, with all of its operator's arguments.
struct Call {
    Builder& builder;
    const Node& node;
    /// Every value that a node or an output read when the pass began.
    const std::unordered_set<std::string>& usedValues;

    const Argument& operator[](std::string_view name) const { return node.argument(name); }
    const Argument& argument(size_t position) const;
    /// False for None, and for an argument that this overload lacks.
    bool has(std::string_view name) const;

    Value tensor(std::string_view name) const { return builder.value((*this)[name].toValueName()); }
    Value tensor(size_t position) const { return builder.value(argument(position).toValueName()); }
    /// The first argument, whatever its name.
    Value input() const { return tensor(size_t{0}); }
    std::optional<Value> optionalTensor(std::string_view name) const;
    Values tensors(std::string_view name) const;
    /// Declines one that is known only at run time, unlike size() and sizes().
    int64_t integer(std::string_view name) const { return size(name).fixed(); }
    Size size(std::string_view name) const { return builder.size((*this)[name]); }
    Sizes sizes(std::string_view name) const;
    /// One integer for each of `count` axes; a single one stands for all.
    Shape perAxis(std::string_view name, size_t count) const;

    // The type that a result must have.
    DType dtype(size_t result = 0) const;
    Sizes shape(size_t result = 0) const;
    bool isUsed(size_t result) const { return usedValues.contains(node.results.at(result)); }
};

/// Returns what replaces a node's results; unused ones at the end may be left out. Declines with `require`.
using Rule = Values (*)(const Call& call);

/// Returns nothing to keep the node.
using Rewriter = std::function<std::optional<Values>(const Call& call)>;
/// Hears of a node whose rewrite threw Error, and may edit it. The node stays in the graph.
using DeclineHandler = std::function<void(Node& node, const std::string& reason)>;

/// Offers each node in turn to the rewriter, and checks the types of what it returns. Returns whether any
/// node was replaced. Without a handler, a node that is declined just stays.
bool rewrite(Graph& graph, const Rewriter& rewriter, const DeclineHandler& onDecline = {});

} // namespace fxsleuth::builtin

#pragma once

#include "core/builtin/builder.h"

namespace fxsleuth::builtin {

/// A tensor that a node writes to, and what it holds afterwards.
struct Write {
    /// As the node that was given names it.
    std::string target;
    std::string content;
    /// The node's result that is the target under another name, if any.
    std::string alias;
};

/// Whether the node changes the elements of an operand, by its schema or in a body.
bool writesToOperands(const Node& node);
/// Whether it is a norm in training mode, whose schema may not mark that write.
bool updatesRunningStatistics(const Node& node);

/// Adds nodes that compute the same and write nothing. They define the node's results, and read the value
/// that `current` gives for each operand.
std::vector<Write> appendWithoutWrites(Graph& graph, Builder& builder, const Node& node,
                                       const std::function<Argument(const std::string& name)>& current);

} // namespace fxsleuth::builtin

#pragma once

#include "core/builtin/builder.h"

namespace fxsleuth::builtin {

enum class Sharing { No, Yes, DependsOnData };

/// Whether the node's results share memory with an operand when PyTorch runs it.
Sharing sharingOf(const Graph& graph, const Node& node);
/// The operand that this result then shares with.
std::string viewedOperand(const Node& node, size_t result);
/// Whether they surely do, and that operand is the first argument.
bool isView(const Graph& graph, const Node& node);

/// Whether an as_strided call reads its operand's elements in row-major order, each once.
bool isReshapeInDisguise(const Graph& graph, const Node& node);

/// What `base` holds once `content` is written to the given result of `view`, a view of it.
Value writeThrough(const Node& view, size_t result, const Value& base, const Value& content);

} // namespace fxsleuth::builtin

#pragma once

#include "core/builtin/builder.h"

/// Integers, reals and booleans that are no tensors, and are known only when the model runs.
namespace fxsleuth::builtin {

/// Whether the node only gives such numbers. Lowering leaves it unused.
bool computesNumbers(const Graph& graph, const Node& node);

/// The tensor that `item` took the number from, if it did.
std::optional<Value> tensorBehind(Builder& builder, const std::string& number);

/// Adds Python's arithmetic on sizes, as torch writes it.
Argument computeSize(Builder& builder, const Size& size);

/// Computes the number again with primitives, as a tensor without axes.
Value numberAsTensor(Builder& builder, const std::string& number, DType dtype);

} // namespace fxsleuth::builtin

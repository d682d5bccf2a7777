#pragma once

#include "core/graph/graph_index.h"
#include "core/graph/operator_families.h"
#include "core/tensor/allowances.h"

#include <unordered_set>

/// The operators whose results two correct implementations need not agree on.
namespace fxsleuth::numerics {

/// It draws random numbers with these arguments, or a node of its body does.
bool isRandom(const Node& node);
/// `empty` and its kin.
bool isUninitialised(const Node& node);
/// It returns indices by the order of its operand's elements, as argmax, topk and sort do.
bool ranks(const Node& node);
/// Its result jumps where a real operand crosses a threshold: a comparison, a rounding, a cast to integers.
bool jumps(const Graph& graph, const Node& node);

/// Whether it rounds activations to a grid.
bool isQuantised(const Graph& graph);
/// Empty unless the value holds quantised numbers, as integers or as reals.
std::optional<Quantisation> quantisationOf(const Graph& graph, const GraphIndex& index, std::string value);

/// The values that depend on a random operator, each with the first such node.
std::unordered_map<std::string, const Node*> findRandomValues(const Graph& graph);

} // namespace fxsleuth::numerics

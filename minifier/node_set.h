#pragma once

#include <cstddef>
#include <vector>

namespace fxsleuth::minifier {

/// Positions in a graph's nodes, ascending, each once.
using NodeSet = std::vector<size_t>;

/// From `first` up to, but without, `end`.
NodeSet nodeRange(size_t first, size_t end);
/// From positions in any order.
NodeSet toNodeSet(std::vector<size_t> nodes);
NodeSet unionOf(const NodeSet& a, const NodeSet& b);
NodeSet intersectionOf(const NodeSet& a, const NodeSet& b);
NodeSet differenceOf(const NodeSet& a, const NodeSet& b);
bool contains(const NodeSet& nodes, size_t node);

} // namespace fxsleuth::minifier

#pragma once

#include <cstddef>
#include <vector>

namespace fxsleuth::minifier {

/// Positions in a graph's nodes, ascending, each once.
using NodeSet = std::vector<size_t>;

} // namespace fxsleuth::minifier

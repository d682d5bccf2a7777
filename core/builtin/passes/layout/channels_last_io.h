#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::builtin {

/// Gives the user's inputs and outputs with four axes the order NHWC, with a permutation beside each. Returns
/// the position of each permutation, with the order in which its operand lies if it is to vanish.
std::vector<std::pair<size_t, Shape>> putInterfaceChannelsLast(Graph& graph);

} // namespace fxsleuth::builtin

#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::builtin {

/// The body of an autocast region for the CPU, with each cast that the region makes as a node of its own.
/// Declines if the region changes a type in a way that is not known here.
Graph withExplicitCasts(Graph body);

} // namespace fxsleuth::builtin

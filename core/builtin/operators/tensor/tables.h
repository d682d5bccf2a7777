#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {

std::vector<Decomposition> movementDecompositions();
std::vector<Lowering> tensorLowerings();

} // namespace fxsleuth::builtin

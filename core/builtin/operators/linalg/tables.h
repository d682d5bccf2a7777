#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {

std::vector<Decomposition> calculusDecompositions();
std::vector<Decomposition> complexDecompositions();
std::vector<Decomposition> contractionDecompositions();
std::vector<Decomposition> distanceDecompositions();
std::vector<Decomposition> factorDecompositions();
std::vector<Decomposition> fourierDecompositions();
std::vector<Decomposition> householderDecompositions();
std::vector<Decomposition> productDecompositions();
std::vector<Decomposition> solverDecompositions();
std::vector<Decomposition> spectrogramDecompositions();

std::vector<Lowering> complexLowerings();

} // namespace fxsleuth::builtin

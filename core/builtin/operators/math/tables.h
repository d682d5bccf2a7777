#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {

std::vector<Decomposition> elementwiseDecompositions();
std::vector<Decomposition> reductionDecompositions();
std::vector<Lowering> elementwiseLowerings();
std::vector<Lowering> reductionLowerings();

} // namespace fxsleuth::builtin

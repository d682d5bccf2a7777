#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {

std::vector<Decomposition> roundingDecompositions();
std::vector<Decomposition> calibrationDecompositions();
std::vector<Lowering> quantisedLowerings();

} // namespace fxsleuth::builtin

#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {

std::vector<Decomposition> networkDecompositions();
std::vector<Decomposition> imageDecompositions();
std::vector<Lowering> networkLowerings();

} // namespace fxsleuth::builtin

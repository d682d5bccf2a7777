#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {

std::vector<Decomposition> viewDecompositions();
std::vector<Decomposition> sliceDecompositions();
std::vector<Decomposition> joinDecompositions();
std::vector<Decomposition> paddingDecompositions();
std::vector<Decomposition> diagonalDecompositions();
std::vector<Decomposition> gatherDecompositions();
std::vector<Decomposition> scatterDecompositions();
std::vector<Decomposition> advancedIndexingDecompositions();
std::vector<Decomposition> windowDecompositions();
std::vector<Decomposition> selectionDecompositions();
std::vector<Decomposition> countingDecompositions();
std::vector<Decomposition> segmentDecompositions();
std::vector<Decomposition> factoryDecompositions();
std::vector<Lowering> tensorLowerings();

} // namespace fxsleuth::builtin

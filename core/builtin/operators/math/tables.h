#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {

std::vector<Decomposition> activationDecompositions();
std::vector<Decomposition> arithmeticDecompositions();
std::vector<Decomposition> besselDecompositions();
std::vector<Decomposition> bitDecompositions();
std::vector<Decomposition> divisionDecompositions();
std::vector<Decomposition> errorFunctionDecompositions();
std::vector<Decomposition> exponentialDecompositions();
std::vector<Decomposition> gammaDecompositions();
std::vector<Decomposition> logicDecompositions();
std::vector<Decomposition> orthogonalPolynomialDecompositions();
std::vector<Decomposition> powerDecompositions();
std::vector<Decomposition> reductionDecompositions();
std::vector<Decomposition> scanDecompositions();
std::vector<Decomposition> searchingDecompositions();
std::vector<Decomposition> sortingDecompositions();
std::vector<Decomposition> statisticsDecompositions();
std::vector<Decomposition> trigonometryDecompositions();
std::vector<Lowering> elementwiseLowerings();
std::vector<Lowering> reductionLowerings();

} // namespace fxsleuth::builtin

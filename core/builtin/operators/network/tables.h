#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {

std::vector<Decomposition> attentionDecompositions();
std::vector<Decomposition> averagePoolingDecompositions();
std::vector<Decomposition> classLossDecompositions();
std::vector<Decomposition> convolutionDecompositions();
std::vector<Decomposition> lossDecompositions();
std::vector<Decomposition> maxPoolingDecompositions();
std::vector<Decomposition> normDecompositions();
std::vector<Decomposition> matrixDecompositions();
std::vector<Decomposition> recurrentDecompositions();
std::vector<Decomposition> resizingDecompositions();
std::vector<Decomposition> samplingDecompositions();
std::vector<Lowering> imageLowerings();
std::vector<Lowering> productLowerings();

} // namespace fxsleuth::builtin

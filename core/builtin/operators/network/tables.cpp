#include "core/builtin/operators/network/tables.h"

namespace fxsleuth::builtin {

RuleSet networkRules() {
    return {.decompositions = {attentionDecompositions(), averagePoolingDecompositions(),
                               classLossDecompositions(), convolutionDecompositions(), lossDecompositions(),
                               maxPoolingDecompositions(), normDecompositions(), matrixDecompositions(),
                               recurrentDecompositions(), resizingDecompositions(), samplingDecompositions()},
            .lowerings = {imageLowerings(), productLowerings()},
            .kernels = {
                {"SOFTMAX LOG_SOFTMAX FULLY_CONNECTED", "f32", Kernel::kAnyRank},
                {"CONV_2D DEPTHWISE_CONV_2D AVERAGE_POOL_2D MAX_POOL_2D PRELU", "f32", 4},
                {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", "f32", 4},
                {"TRANSPOSE_CONV", "f32", 4, 2},
                {"BATCH_MATMUL", "f32", 5},
            }};
}

} // namespace fxsleuth::builtin

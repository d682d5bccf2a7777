#include "core/builtin/operators/network/tables.h"

namespace fxsleuth::builtin {

RuleSet networkRules() {
    return {.decompositions = {networkDecompositions(), imageDecompositions()},
            .lowerings = {networkLowerings()},
            .kernels = {
                {"SOFTMAX FULLY_CONNECTED", "f32", Kernel::kAnyRank},
                {"CONV_2D DEPTHWISE_CONV_2D AVERAGE_POOL_2D MAX_POOL_2D RESIZE_BILINEAR", "f32", 4},
                {"TRANSPOSE_CONV", "f32", 4, 2},
                {"BATCH_MATMUL", "f32", 5},
            }};
}

} // namespace fxsleuth::builtin

#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

std::span<const Pass> allPasses() {
    using enum Pass::Need;
    static constexpr auto kPasses = std::to_array<Pass>({
        // Opens no-grad regions, and gives every call all of its arguments.
        {"inline-regions", inlineRegions, Required},
        {"specialise-sizes", specialiseSizes, Required},
        // Leaves no write to a tensor and no assertion. Every later pass relies on that.
        {"functionalise", functionalise, Required},
        {"remove-dead-code", removeDeadCode, Optional},
        {"fold-constants", foldConstants, Optional},
        // Leaves `cond` and `while_loop`, with bodies that own their weights and pass only tensors.
        {"prepare-control-flow", prepareControlFlow, Required},
        {"drop-zero-masks", dropZeroMasks, Optional},
        {"build-composites", buildComposites, Required},
        // Leaves only primitives, and what cannot be converted.
        {"decompose", decompose, Required},
        {"simplify", simplify, Optional},
        // Moves the scaling and the shift that a batch norm has become into the convolution before them.
        {"fold-batch-norm", foldBatchNorm, Optional},
        {"choose-layouts", chooseLayouts, Required},
        // From here on, every node is a LiteRT operator.
        {"lower", lower, Required},
        {"fuse-operators", fuseOperators, Optional},
        {"fuse-activations", fuseActivations, Optional},
        {"fuse-quantisation", fuseQuantisation, Optional},
        {"quantise-weights", quantiseWeights, Optional},
        {"store-float16", storeFloat16, Optional},
        {"adapt-to-circle", adaptToCircle, Required},
        {"share-constants", shareConstants, Optional},
    });
    return kPasses;
}

} // namespace fxsleuth::builtin

#include "core/builtin/operators/quantised/tables.h"

namespace fxsleuth::builtin {

RuleSet quantisedRules() {
    return {.decompositions = {roundingDecompositions(), calibrationDecompositions()},
            .lowerings = {quantisedLowerings()},
            .kernels = {{"DEQUANTIZE", "f16 i8 i16", Kernel::kAnyRank}, {"EMBEDDING_LOOKUP", "i8", 2, 1}}};
}

} // namespace fxsleuth::builtin

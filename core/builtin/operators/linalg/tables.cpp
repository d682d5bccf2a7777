#include "core/builtin/operators/linalg/tables.h"

namespace fxsleuth::builtin {

RuleSet linalgRules() {
    return {.decompositions = {calculusDecompositions(), complexDecompositions(), contractionDecompositions(),
                               distanceDecompositions(), factorDecompositions(), fourierDecompositions(),
                               householderDecompositions(), productDecompositions(), solverDecompositions(),
                               spectrogramDecompositions()},
            .lowerings = {complexLowerings()},
            .kernels = {}};
}

} // namespace fxsleuth::builtin

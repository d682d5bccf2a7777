#include "core/builtin/operators/linalg/tables.h"

namespace fxsleuth::builtin {

RuleSet linalgRules() {
    return {.decompositions = {}, .lowerings = {}, .kernels = {}};
}

} // namespace fxsleuth::builtin

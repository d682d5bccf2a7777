#include "core/builtin/operators/quantised/tables.h"

namespace fxsleuth::builtin {

RuleSet quantisedRules() {
    return {.decompositions = {}, .lowerings = {}, .kernels = {{"DEQUANTIZE", "f16", Kernel::kAnyRank}}};
}

} // namespace fxsleuth::builtin

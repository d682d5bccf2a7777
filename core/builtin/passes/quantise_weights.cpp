#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

bool quantiseWeights(Graph& /*graph*/, PassContext& /*context*/) {
    return false;
}

} // namespace fxsleuth::builtin

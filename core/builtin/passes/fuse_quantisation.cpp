#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

bool fuseQuantisation(Graph& /*graph*/, PassContext& /*context*/) {
    return false;
}

} // namespace fxsleuth::builtin

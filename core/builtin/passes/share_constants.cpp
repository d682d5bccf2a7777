#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

bool shareConstants(Graph& /*graph*/, PassContext& /*context*/) {
    return false;
}

} // namespace fxsleuth::builtin

#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

bool adaptToCircle(Graph& /*graph*/, PassContext& /*context*/) {
    return false;
}

} // namespace fxsleuth::builtin

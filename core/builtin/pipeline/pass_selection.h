#pragma once

#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

/// The passes that are to run, in order. Throws Error, with the choices, for a name that is none of them.
std::vector<const Pass*> selectPasses(const BuiltinOptions& options);

/// Whether the pass with this name is `milestone` or comes after it.
bool hasReached(std::string_view pass, std::string_view milestone);

} // namespace fxsleuth::builtin

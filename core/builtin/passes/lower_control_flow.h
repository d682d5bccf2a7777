#pragma once

#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// Lowers a `cond` or a `while_loop` whose bodies are lowered already.
Values lowerControlFlow(const Call& call);

} // namespace fxsleuth::builtin

#pragma once

#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// Applies a decomposition. Where its results are float16 or bfloat16, the rule sees float32 operands and
/// results instead, and what it gives is rounded once, as torch's kernels do.
Values applyInFloat32(Rule rule, const Call& call);

} // namespace fxsleuth::builtin

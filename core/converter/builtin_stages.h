#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Makes a built-in converter's stages runnable: they become the rungs of its ladder, and a conversion that
/// stops before `lower`, whose artifact is only text, runs on LibTorch.
std::unique_ptr<Converter> withRunnableStages(std::unique_ptr<Converter> builtin);

} // namespace fxsleuth

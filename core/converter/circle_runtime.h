#pragma once

#include "core/converter/catalogue.h"
#include "core/converter/runtime.h"

namespace fxsleuth {

/// What onert needs of a Python, and the environment that has it, which is TICO's.
const ExternalConverter& circleRuntimePackages();

/// Runs .circle files on onert, in that Python or else in TICO's environment. Only a run throws Error if
/// onert is missing, so that converting needs none.
std::unique_ptr<Runtime> makeCircleRuntime(const fs::path& usersPython);

} // namespace fxsleuth

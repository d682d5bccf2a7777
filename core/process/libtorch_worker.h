#pragma once

#include "core/process/command.h"

namespace fxsleuth {

/// Starts fxsleuth-worker, which serves both the reference and the built-in converter.
Command libTorchWorkerCommand();

} // namespace fxsleuth

#pragma once

#include "core/process/command.h"
#include "core/support/files.h"

namespace fxsleuth {

/// Starts the module `name` of resources/python/fxsleuth/workers with the user's Python, or if that is empty
/// with ours. Neither imports anything from the working folder.
Command pythonWorkerCommand(const fs::path& python, const std::string& name);

} // namespace fxsleuth

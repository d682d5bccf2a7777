#pragma once

#include "core/process/command.h"
#include "core/support/files.h"

namespace fxsleuth {

/// Starts the module `name` of resources/python/fxsleuth/workers; an empty `python` means our own. One that
/// is not the user's ignores PYTHONPATH. Neither imports anything from the working folder.
Command pythonWorkerCommand(const fs::path& python, const std::string& name, bool isUsers = true);

} // namespace fxsleuth

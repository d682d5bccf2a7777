#pragma once

#include "core/support/files.h"

#include <sys/types.h>

/// A shell in a session of its own that waits for this process to end, however it does, and then kills our
/// children and removes our temporary files. It starts on first use.
namespace fxsleuth::janitor {

/// The folder that holds all of our temporary files. Throws Error if it cannot be made.
const fs::path& scratchRoot();

void watchGroup(pid_t group);
/// Call it before the leader is reaped, since its number may then go to a stranger.
void forgetGroup(pid_t group);

} // namespace fxsleuth::janitor

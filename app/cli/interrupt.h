#pragma once

#include <stop_token>

namespace fxsleuth::cli {

/// From now on the first SIGINT or SIGTERM requests a stop, and the second ends the process.
/// Call it once, before any thread starts.
std::stop_token stopOnInterrupt();

} // namespace fxsleuth::cli

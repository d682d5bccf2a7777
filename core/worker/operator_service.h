#pragma once

#include "core/process/worker.h"

namespace fxsleuth {

/// Answers Reference's "add_operators" request: loads the user's libraries, and starts the user's Python.
Json serveAddOperators(const Json& request);

} // namespace fxsleuth

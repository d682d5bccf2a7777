#pragma once

#include "core/process/worker.h"

namespace fxsleuth {

/// Answers the "ladder" request of core/converter/builtin_stages.cpp. It converts the program again, runs the
/// stages before `lower` on the request's inputs, and writes the later ones as files for LiteRT.
Json serveLadder(const Json& request);

} // namespace fxsleuth

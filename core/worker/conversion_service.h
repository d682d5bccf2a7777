#pragma once

#include "core/process/worker.h"

namespace fxsleuth {

/// Answers the "convert" request of core/converter/builtin_converter.cpp.
Json serveConvert(const Json& request, const Worker::EventHandler& sendEvent);

} // namespace fxsleuth

#pragma once

#include "core/process/worker.h"

#include <map>

namespace fxsleuth {

/// Answers one request, and may send events before it does. An exception becomes an Error in the caller.
using RequestHandler = std::function<Json(const Json& request, const Worker::EventHandler& sendEvent)>;

/// The child's side of Worker: picks a handler by each request's "command" until the parent hangs up.
void serveRequests(const std::map<std::string, RequestHandler>& handlers);

} // namespace fxsleuth

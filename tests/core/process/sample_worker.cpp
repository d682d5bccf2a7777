// A worker that misbehaves on request.
#include "core/process/worker_server.h"
#include "core/support/error.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <unistd.h>

using namespace fxsleuth;

namespace {

Json act(const Json& request, const Worker::EventHandler& sendEvent) {
    fmt::print("{}", request.value("print", ""));
    for (const Json& event : request.value("events", Json::array()))
        sendEvent(event);
    if (request.contains("signal"))
        std::raise(request["signal"]);
    if (request.contains("hang"))
        ::pause();
    if (request.contains("refuse"))
        throw Error("{}", request["refuse"].get<std::string>());
    return {{"pid", ::getpid()}, {"request", request}, {"tmpdir", std::getenv("TMPDIR")}};
}

} // namespace

int main() {
    serveRequests({{"act", act}});
}

#include "app/cli/caller.h"

#include "app/cli/console.h"
#include "core/process/protocol.h"
#include "core/support/error.h"

#include <nlohmann/json.hpp>

#include <iostream>
#include <poll.h>
#include <thread>
#include <unistd.h>

namespace fxsleuth::cli {

Caller::Caller() {
    std::thread([departure = m_departure]() mutable {
        // With no event asked for, only a hang-up or an error ends the wait.
        pollfd output{.fd = STDOUT_FILENO};
        while (::poll(&output, 1, -1) < 0 && errno == EINTR) {
        }
        departure.request_stop();
    }).detach();
}

Json Caller::ask(const Json& message) {
    const std::scoped_lock lock(m_mutex);
    throwIfCancelled(departure());
    printVerbatim(protocol::encode(message));
    finishOutput();
    std::string line;
    if (!std::getline(std::cin, line)) {
        m_departure.request_stop();
        throw Cancelled();
    }
    Json reply = Json::parse(line, nullptr, false);
    if (!reply.is_object())
        throw Error("a reply is not a JSON object; answer each line with one, such as {{}}");
    return reply;
}

} // namespace fxsleuth::cli

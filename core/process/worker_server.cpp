#include "core/process/worker_server.h"

#include "core/process/protocol.h"
#include "core/support/full_disk.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cstdio>
#include <fcntl.h>

namespace fxsleuth {
namespace {

using protocol::kSocketDescriptor;

/// A parent that has hung up is noticed at the next read.
void sendMessage(const char* kind, Json content, Json message = Json::object()) {
    message[kind] = std::move(content);
    const std::string line = protocol::encode(std::move(message));
    for (size_t done = 0; done < line.size();) {
        const ssize_t sent = ::send(kSocketDescriptor, &line[done], line.size() - done, MSG_NOSIGNAL);
        if (sent >= 0)
            done += sent;
        else if (errno != EINTR)
            return;
    }
}

void answer(const Json& request, const std::map<std::string, RequestHandler>& handlers) {
    try {
        const std::string command = request.at("command");
        const auto handler = handlers.find(command);
        if (handler == handlers.end())
            throw Error("the worker has no command {}; rebuild fxsleuth", quoteLiteral(command));
        const auto sendEvent = [](const Json& event) { sendMessage("event", event); };
        sendMessage("reply", unlessDiskFills([&] { return handler->second(request, sendEvent); }));
    } catch (const FullDisk& error) {
        sendMessage("error", error.what(), {{"full_disk", true}});
    } catch (const Error& error) {
        sendMessage("error", error.what());
    } catch (const std::bad_alloc&) {
        sendMessage("error", "a worker ran out of memory; free some, or use a smaller model");
    } catch (const std::exception& error) {
        sendMessage("error", fmt::format("internal error in a worker: {}; please report this",
                                         firstLine(error.what())));
    }
}

} // namespace

void serveRequests(const std::map<std::string, RequestHandler>& handlers) {
    struct stat status{};
    if (::fstat(kSocketDescriptor, &status) != 0 || !S_ISSOCK(status.st_mode))
        throw Error("this program is started by fxsleuth; run fxsleuth instead");
    ::fcntl(kSocketDescriptor, F_SETFD, FD_CLOEXEC);
    // A crash would lose what is buffered, and that is the part of the log that matters.
    std::setvbuf(stdout, nullptr, _IONBF, 0);

    sendMessage("protocol", protocol::kVersion);
    protocol::Inbox inbox;
    while (inbox.receive(kSocketDescriptor, 0)) {
        for (Json request; inbox.pop(request);)
            answer(request, handlers);
    }
}

} // namespace fxsleuth

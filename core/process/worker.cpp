#include "core/process/worker.h"

#include "core/process/child.h"
#include "core/process/protocol.h"
#include "core/process/scratch.h"
#include "core/process/scratch_space.h"
#include "core/support/full_disk.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>
#include <sys/socket.h>

namespace fxsleuth {
namespace {

constexpr size_t kLogCapacity = size_t{256} << 10;
// Generous: a first import of a converter compiles thousands of Python files.
constexpr Seconds kStartupTimeout{300};

Command withTemporaryFolder(Command command, const fs::path& folder) {
    command.environment.push_back("TMPDIR=" + folder.string());
    return command;
}

/// One life of a worker's process.
class Connection {
public:
    explicit Connection(const Command& command)
        : m_child(withTemporaryFolder(command, m_temporary.path()),
                  {kNullDevice, m_log.writeEnd(), m_log.writeEnd(), m_socket.theirs.get()}) {
        m_socket.theirs = FileDescriptor();
    }

    bool hasEnded() const { return m_child.hasEnded(); }
    std::string takeLog() { return m_log.take(); }

    /// It leaves during receive(), so that a worker that does not read cannot block us.
    void post(const Json& message) { m_outbox += protocol::encode(message); }

    /// Throws WorkerLost or Cancelled.
    Json receive(const Waiter& waiter) {
        Json message;
        while (!m_inbox.pop(message)) {
            if (m_exit)
                throw WorkerLost(*m_exit, takeLog());
            exchange(waiter);
        }
        return message;
    }

private:
    void exchange(const Waiter& waiter) {
        const int socket = m_socket.ours.get();
        const short events = m_outbox.empty() ? POLLIN : POLLIN | POLLOUT;
        const bool isInTime =
            waiter.wait({{socket, events}, {m_log.readEnd(), POLLIN}, {m_child.endDescriptor(), POLLIN}});
        // Before reading, so that the last words of a child that has ended are still heard.
        if (!isInTime || m_child.hasEnded()) {
            const Exit exit = m_child.finish();
            m_exit = isInTime ? exit : Exit{Exit::Cause::TimedOut};
        }
        m_log.drain();
        if (!m_socket.ours.isOpen())
            return;
        if (!m_outbox.empty()) {
            const ssize_t sent =
                ::send(socket, m_outbox.data(), m_outbox.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
            m_outbox.erase(0, std::max<ssize_t>(sent, 0));
        }
        if (!m_inbox.receive(socket, MSG_DONTWAIT))
            m_socket.ours = FileDescriptor();
    }

    ScratchFolder m_temporary;
    Channel m_socket = makeSocketPair();
    OutputPipe m_log{kLogCapacity};
    Child m_child;
    protocol::Inbox m_inbox;
    std::string m_outbox;
    std::optional<Exit> m_exit;
};

std::string textOf(const Json& value) {
    return value.is_string() ? value.get<std::string>() : std::string(trim(protocol::encode(value)));
}

} // namespace

struct Worker::State {
    std::string description;
    Command command;
    std::unique_ptr<Connection> connection;
    bool hasGreeted = false;
    std::string log;

    void awaitHello(const std::stop_token& stop) {
        Json hello;
        try {
            hello = connection->receive(Waiter({kStartupTimeout, stop}));
        } catch (const WorkerLost& lost) {
            log = lost.log;
            requireNoComplaintOfSpace(description, log);
            const std::string_view text = trim(log);
            const std::string_view lastLine = text.substr(text.rfind('\n') + 1);
            throw Error("cannot start {}: {} {}{}{}; check that installation", description,
                        command.arguments[0], lost.what(), lastLine.empty() ? "" : ": ", printable(lastLine));
        }
        if (hello.contains("error")) {
            requireNoComplaintOfSpace(description, textOf(hello["error"]));
            throw Error("cannot start {}: {}", description, textOf(hello["error"]));
        }
        if (!hello.contains("protocol") || hello["protocol"] != protocol::kVersion) {
            throw Error(
                "cannot start {}: it does not speak version {} of the worker protocol; rebuild fxsleuth",
                description, protocol::kVersion);
        }
        hasGreeted = true;
    }

    /// Returns the message that ends the request: a reply or an error.
    Json converse(const Json& request, const Limits& limits, const EventHandler& onEvent) const {
        connection->takeLog();
        connection->post(request);
        const Waiter waiter(limits);
        while (true) {
            Json message = connection->receive(waiter);
            if (message.contains("reply") || message.contains("error"))
                return message;
            if (!message.contains("event"))
                throw Error("{} sent a message outside the worker protocol; please report this", description);
            const Json& event = message["event"];
            if (event.contains("warning"))
                requireNoComplaintOfSpace(description, textOf(event["warning"]));
            if (onEvent)
                onEvent(event);
        }
    }

    /// Throws FullDisk if that may be why the request failed.
    void ruleOutFullDisk(std::string_view complaint) const {
        requireScratchSpace();
        requireNoComplaintOfSpace(description, complaint);
        requireNoComplaintOfSpace(description, log);
    }

    /// Throws what the message reports.
    Json replyIn(Json message) const {
        if (message.contains("error")) {
            const std::string error = textOf(message["error"]);
            if (message.contains("full_disk"))
                throw FullDisk(error);
            requireNoComplaintOfSpace(description, error);
            throw Error("{}", error);
        }
        Json& reply = message["reply"];
        if (reply.contains("failure")) {
            const Json& failure = reply["failure"];
            ruleOutFullDisk(textOf(failure.contains("message") ? failure["message"] : failure));
        }
        return std::move(reply);
    }
};

Worker::Worker(std::string description, Command command)
    : m_state(std::make_unique<State>(std::move(description), std::move(command))) {}

Worker::~Worker() = default;

void Worker::warmUp() {
    State& state = *m_state;
    // A death between requests is not the fault of the next one.
    if (state.connection && !(state.hasGreeted && state.connection->hasEnded()))
        return;
    state.connection = std::make_unique<Connection>(state.command);
    state.hasGreeted = false;
}

Json Worker::call(const Json& request, const Limits& limits, const EventHandler& onEvent) {
    State& state = *m_state;
    state.log.clear();
    throwIfCancelled(limits.stop);
    warmUp();
    Json answer;
    try {
        if (!state.hasGreeted)
            state.awaitHello(limits.stop);
        answer = state.converse(request, limits, onEvent);
    } catch (const WorkerLost& lost) {
        state.log = lost.log;
        // It goes afterwards, since its files may be what fills the disk.
        const std::unique_ptr<Connection> ended = std::move(state.connection);
        state.ruleOutFullDisk({});
        throw;
    } catch (...) {
        // It is in mid-request, and its answer must not be taken for that of the next.
        state.connection.reset();
        throw;
    }
    state.log = state.connection->takeLog();
    return state.replyIn(std::move(answer));
}

const std::string& Worker::log() const {
    return m_state->log;
}

} // namespace fxsleuth

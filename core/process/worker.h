#pragma once

#include "core/process/command.h"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <memory>
#include <stdexcept>

namespace fxsleuth {

using Json = nlohmann::json;

/// The worker crashed or timed out while it held a request.
class WorkerLost : public std::runtime_error {
public:
    WorkerLost(Exit exit, std::string log)
        : std::runtime_error(exit.describe()), exit(exit), log(std::move(log)) {}

    Exit exit;
    std::string log;
};

/// A long-lived child process that answers requests; docs/architecture.md has the protocol. It starts on the
/// first call, and again on the call after it was lost. For one thread at a time.
class Worker {
public:
    using EventHandler = std::function<void(const Json& event)>;

    /// `description` names it in errors: "the LiteRT runtime".
    Worker(std::string description, Command command);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    /// Starts it without waiting, so that its imports overlap other work. Throws Error if there is no such
    /// program.
    void warmUp();
    /// Returns the reply. Throws Error if the worker cannot start or reports bad input or a fault of ours,
    /// WorkerLost, or Cancelled. Start-up does not count towards the timeout.
    Json call(const Json& request, const Limits& limits, const EventHandler& onEvent = {});
    /// What the worker printed during the last call.
    const std::string& log() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace fxsleuth

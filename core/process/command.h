#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace fxsleuth {

using Seconds = std::chrono::duration<double>;

/// When to give up on a child process.
struct Limits {
    std::optional<Seconds> timeout;
    std::stop_token stop; ///< A request kills the child and throws Cancelled.
};

struct Command {
    std::vector<std::string> arguments;   ///< The program first. No shell is involved.
    std::vector<std::string> environment; ///< NAME=value, on top of ours.
    /// For runCommand: hears the latest line of standard output whenever there is more. The output is then
    /// not kept.
    std::function<void(std::string_view line)> onOutputLine;
};

struct Exit {
    enum class Cause { Exited, Signalled, TimedOut };

    Cause cause = Cause::Exited;
    int code = 0; ///< The exit code or the signal.

    bool isSuccess() const { return cause == Cause::Exited && code == 0; }
    /// "exit 3", "SIGSEGV", "timeout".
    std::string name() const;
    /// "exited with code 3", "was killed by SIGSEGV", "timed out".
    std::string describe() const;
};

struct CommandResult {
    Exit exit;
    std::string output;
    std::string errors;
};

/// Runs a command to its end, with `input` on its standard input. Throws Error if it cannot start.
/// Whatever it leaves running is killed. Of a flood of output, the start and the end are kept.
CommandResult runCommand(const Command& command, const Limits& limits, std::string_view input = {});

} // namespace fxsleuth

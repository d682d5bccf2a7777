#include "core/process/command.h"

#include "core/process/child.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <sys/mman.h>

#include <cstring>

namespace fxsleuth {
namespace {

// Standard output can be a result, such as a large graph's layout; standard error is only a log.
constexpr size_t kOutputCapacity = size_t{128} << 20;
constexpr size_t kErrorsCapacity = size_t{256} << 10;

/// A file in memory. Unlike a pipe it needs no feeding, and the child is free not to read it.
FileDescriptor fileHolding(std::string_view text) {
    FileDescriptor file = checkedDescriptor(::memfd_create("input", MFD_CLOEXEC));
    for (size_t done = 0; done < text.size();) {
        const ssize_t written = ::pwrite(file.get(), &text[done], text.size() - done, done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            throw Error("cannot hold a command's input: {}", std::generic_category().message(errno));
    }
    return file;
}

} // namespace

std::string Exit::name() const {
    if (cause == Cause::TimedOut)
        return "timeout";
    if (cause == Cause::Exited)
        return fmt::format("exit {}", code);
    const char* abbreviation = ::sigabbrev_np(code);
    return abbreviation != nullptr ? fmt::format("SIG{}", abbreviation) : fmt::format("signal {}", code);
}

std::string Exit::describe() const {
    switch (cause) {
    case Cause::Exited: return fmt::format("exited with code {}", code);
    case Cause::Signalled: return "was killed by " + name();
    case Cause::TimedOut: return "timed out";
    }
    return {};
}

CommandResult runCommand(const Command& command, const Limits& limits, std::string_view input) {
    throwIfCancelled(limits.stop);
    OutputPipe output(kOutputCapacity);
    OutputPipe errors(kErrorsCapacity);
    Child child(command, {fileHolding(input).get(), output.writeEnd(), errors.writeEnd()});
    const Waiter waiter(limits);
    while (!child.hasEnded() &&
           waiter.wait(
               {{child.endDescriptor(), POLLIN}, {output.readEnd(), POLLIN}, {errors.readEnd(), POLLIN}})) {
        output.drain();
        errors.drain();
        if (command.onOutputLine) {
            const std::string text = output.take();
            if (const std::string_view lines = trim(text); !lines.empty())
                command.onOutputLine(trim(lines.substr(lines.find_last_of("\r\n") + 1)));
        }
    }
    const bool wasInTime = child.hasEnded();
    const Exit exit = child.finish();
    return {wasInTime ? exit : Exit{Exit::Cause::TimedOut}, output.take(), errors.take()};
}

} // namespace fxsleuth

#include "core/process/spawn.h"

#include "core/support/error.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fcntl.h>
#include <spawn.h>

namespace fxsleuth {
namespace {

void requireResource(bool wasGranted) {
    if (!wasGranted) {
        throw Error("cannot talk to a child process: {}; check the limits of `ulimit -a`",
                    std::generic_category().message(errno));
    }
}

std::vector<std::string> environmentWith(const std::vector<std::string>& overrides) {
    std::vector<std::string> result = overrides;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view setting = *entry;
        const std::string_view prefix = setting.substr(0, setting.find('=') + 1);
        if (std::ranges::none_of(overrides, [&](const auto& given) { return given.starts_with(prefix); }))
            result.emplace_back(setting);
    }
    return result;
}

std::vector<char*> nullTerminated(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1, nullptr);
    std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

} // namespace

FileDescriptor checkedDescriptor(int descriptor) {
    requireResource(descriptor >= 0);
    return FileDescriptor(descriptor);
}

Channel makePipe() {
    std::array<int, 2> ends{};
    requireResource(::pipe2(ends.data(), O_CLOEXEC) == 0);
    ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Channel makeSocketPair() {
    std::array<int, 2> ends{};
    requireResource(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
    return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

pid_t spawn(const Command& command, const std::vector<int>& descriptors, Isolation isolation) {
    if (command.arguments.empty())
        throw Error("cannot start an empty command");
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> environment = environmentWith(command.environment);
    const std::vector<char*> argumentPointers = nullTerminated(arguments);
    const std::vector<char*> environmentPointers = nullTerminated(environment);

    // Copies above the child's range, so that filling one slot cannot overwrite the source of the next.
    const auto count = static_cast<int>(descriptors.size());
    std::vector<FileDescriptor> sources(descriptors.size());
    for (int slot = 0; slot < count; ++slot) {
        if (descriptors[slot] != kNullDevice)
            sources[slot] = checkedDescriptor(::fcntl(descriptors[slot], F_DUPFD_CLOEXEC, count));
    }

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (int slot = 0; slot < count; ++slot) {
        if (sources[slot].isOpen())
            ::posix_spawn_file_actions_adddup2(&actions, sources[slot].get(), slot);
        else
            ::posix_spawn_file_actions_addopen(&actions, slot, "/dev/null", O_RDWR, 0);
    }
    ::posix_spawn_file_actions_addclosefrom_np(&actions, count);

    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    const int grouping = isolation == Isolation::Session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP;
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | grouping);

    pid_t pid = 0;
    const int error = ::posix_spawnp(&pid, argumentPointers[0], &actions, &attributes,
                                     argumentPointers.data(), environmentPointers.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw Error("cannot start {}: {}; check that the program is installed there", arguments[0],
                    std::generic_category().message(error));
    }
    return pid;
}

} // namespace fxsleuth

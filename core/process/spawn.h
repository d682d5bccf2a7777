#pragma once

#include "core/process/command.h"
#include "core/support/file_descriptor.h"

#include <sys/types.h>

namespace fxsleuth {

/// Returns the descriptor that a system call just made, or throws Error with the reason that it did not.
FileDescriptor checkedDescriptor(int descriptor);

/// The two ends of a connection to a child. No other child inherits them.
struct Channel {
    FileDescriptor ours;
    FileDescriptor theirs;
};

/// We read, without blocking, what they write.
Channel makePipe();
Channel makeSocketPair();

enum class Isolation { ProcessGroup, Session };

/// In place of a descriptor: /dev/null.
inline constexpr int kNullDevice = -1;

/// Starts a program with `descriptors` as its 0, 1, 2 and so on, with no others, and with every signal in its
/// default state. Throws Error.
pid_t spawn(const Command& command, const std::vector<int>& descriptors, Isolation isolation);

} // namespace fxsleuth

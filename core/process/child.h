#pragma once

#include "core/process/spawn.h"

#include <poll.h>
#include <thread>

namespace fxsleuth {

/// A child in a process group of its own. The whole group dies with the child, this object or this process.
class Child {
public:
    /// `descriptors` become its 0, 1, 2 and so on. Throws Error.
    Child(const Command& command, const std::vector<int>& descriptors);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    /// Readable once it has ended.
    int endDescriptor() const { return m_ended.get(); }
    bool hasEnded() const;
    /// Kills whatever still runs, and tells how the child ended.
    Exit finish();

private:
    FileDescriptor m_ended;
    pid_t m_pid = 0;
    std::thread m_watcher;
    std::optional<Exit> m_exit;
};

/// Collects what a child prints. Beyond its capacity it keeps the start and the end.
class OutputPipe {
public:
    explicit OutputPipe(size_t capacity) : m_channel(makePipe()), m_capacity(capacity) {}

    /// For the child. We keep it open too, so that the pipe never reports a hang-up to poll.
    int writeEnd() const { return m_channel.theirs.get(); }
    int readEnd() const { return m_channel.ours.get(); }
    /// Reads what has been written so far, without waiting for more.
    void drain();
    /// Everything since the last take.
    std::string take();

private:
    void dropMiddle();

    Channel m_channel;
    size_t m_capacity;
    std::string m_text;
    size_t m_dropped = 0;
};

/// Waits for descriptors within Limits, whose timeout counts from construction.
class Waiter {
public:
    explicit Waiter(const Limits& limits);

    /// Blocks until one is ready; false if the time is up. Throws Cancelled.
    bool wait(std::vector<pollfd> descriptors) const;

private:
    struct Notify {
        int descriptor;
        void operator()() const;
    };

    Limits m_limits;
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
    FileDescriptor m_stopped;
    std::stop_callback<Notify> m_onStop;
};

} // namespace fxsleuth

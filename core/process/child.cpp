#include "core/process/child.h"

#include "core/process/janitor.h"
#include "core/support/error.h"

#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <limits>

namespace fxsleuth {
namespace {

FileDescriptor makeEvent() {
    return checkedDescriptor(::eventfd(0, EFD_CLOEXEC));
}

} // namespace

Child::Child(const Command& command, const std::vector<int>& descriptors) : m_ended(makeEvent()) {
    janitor::scratchRoot(); // Starts the janitor, which may fail, while there is no child to leave behind.
    m_pid = spawn(command, descriptors, Isolation::ProcessGroup);
    janitor::watchGroup(m_pid);
    // A thread, because older kernels and some sandboxes have no pidfd_open. It leaves the child unreaped,
    // which keeps the group's number ours until we have killed the group.
    m_watcher = std::thread([pid = m_pid, ended = m_ended.get()] {
        siginfo_t info{};
        while (::waitid(P_PID, pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
        }
        ::eventfd_write(ended, 1);
    });
}

Child::~Child() {
    finish();
}

bool Child::hasEnded() const {
    siginfo_t info{};
    return m_exit || ::waitid(P_PID, m_pid, &info, WEXITED | WNOWAIT | WNOHANG) != 0 || info.si_pid != 0;
}

Exit Child::finish() {
    if (m_exit)
        return *m_exit;
    ::kill(-m_pid, SIGKILL);
    ::kill(m_pid, SIGKILL); // It may have left its group.
    m_watcher.join();
    janitor::forgetGroup(m_pid);
    int status = 0;
    while (::waitpid(m_pid, &status, 0) < 0 && errno == EINTR) {
    }
    m_exit = WIFSIGNALED(status) ? Exit{Exit::Cause::Signalled, WTERMSIG(status)}
                                 : Exit{Exit::Cause::Exited, WEXITSTATUS(status)};
    return *m_exit;
}

void OutputPipe::drain() {
    // Only what is there now: a child that never stops printing must not keep us from the clock.
    int available = 0;
    if (::ioctl(readEnd(), FIONREAD, &available) != 0 || available == 0)
        return;
    const size_t start = m_text.size();
    m_text.resize(start + available);
    m_text.resize(start + std::max<ssize_t>(::read(readEnd(), &m_text[start], available), 0));
    if (m_text.size() > 2 * m_capacity)
        dropMiddle();
}

std::string OutputPipe::take() {
    drain();
    dropMiddle();
    if (m_dropped > 0)
        m_text.insert(m_capacity / 2, fmt::format("\n[{} bytes left out]\n", std::exchange(m_dropped, 0)));
    return std::exchange(m_text, {});
}

void OutputPipe::dropMiddle() {
    if (m_text.size() <= m_capacity)
        return;
    const size_t excess = m_text.size() - m_capacity;
    m_text.erase(m_capacity / 2, excess);
    m_dropped += excess;
}

void Waiter::Notify::operator()() const {
    ::eventfd_write(descriptor, 1);
}

Waiter::Waiter(const Limits& limits)
    : m_limits(limits), m_stopped(makeEvent()), m_onStop(limits.stop, Notify{m_stopped.get()}) {}

bool Waiter::wait(std::vector<pollfd> descriptors) const {
    descriptors.push_back({m_stopped.get(), POLLIN});
    while (true) {
        throwIfCancelled(m_limits.stop);
        int milliseconds = -1;
        if (m_limits.timeout) {
            const Seconds left = *m_limits.timeout - (std::chrono::steady_clock::now() - m_start);
            if (left.count() <= 0)
                return false;
            milliseconds = static_cast<int>(
                std::min<double>(std::ceil(left.count() * 1000), std::numeric_limits<int>::max()));
        }
        const int ready = ::poll(descriptors.data(), descriptors.size(), milliseconds);
        if (ready < 0 && errno != EINTR)
            throw Error("cannot wait for a child process: {}", std::generic_category().message(errno));
        if (ready > 0 && descriptors.back().revents == 0)
            return true;
    }
}

} // namespace fxsleuth

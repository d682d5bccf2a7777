#include "core/process/janitor.h"

#include "core/process/spawn.h"
#include "core/support/error.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

namespace fxsleuth::janitor {
namespace {

// It ignores the signals that a service manager sends to every process, since it must be the last to go.
// A child that was just killed can still finish creating a file, hence the second attempt.
constexpr const char* kScript = R"(
trap '' HUP INT TERM
groups=' '
while read -r action group; do
    case $action in
    watch) groups="$groups$group " ;;
    forget) groups="${groups%% $group *} ${groups#* $group }" ;;
    esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
command -p rm -rf -- "$1" || {
    command -p sleep 1
    command -p chmod -R u+rwx -- "$1"
    command -p rm -rf -- "$1"
}
)";

fs::path makeScratchRoot() {
    const char* chosen = std::getenv("TMPDIR");
    const fs::path parent = fs::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
    std::string pattern = parent / "fxsleuth-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) {
        throw Error("cannot write temporary files to {}: {}; set TMPDIR to a writable folder",
                    parent.string(), std::generic_category().message(errno));
    }
    return pattern;
}

class Janitor {
public:
    /// Never destroyed, because other threads and static objects may use it while the process exits.
    static const Janitor& instance() {
        static const auto* const janitor = new Janitor;
        return *janitor;
    }

    const fs::path& root() const { return m_root; }

    /// A line this short is written whole, so threads need no lock.
    void tell(std::string_view action, pid_t group) const {
        const std::string line = fmt::format("{} {}\n", action, group);
        while (::send(m_socket.get(), line.data(), line.size(), MSG_NOSIGNAL) < 0 && errno == EINTR) {
        }
    }

private:
    Janitor() : m_root(makeScratchRoot()) {
        // If our parent ignored SIGCHLD we do too, and the kernel would discard every exit status.
        struct sigaction action{};
        if (::sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
            std::signal(SIGCHLD, SIG_DFL);
        try {
            Channel channel = makeSocketPair();
            m_pid = spawn({.arguments = {"/bin/sh", "-c", kScript, "fxsleuth-janitor", m_root}},
                          {channel.theirs.get(), kNullDevice, kNullDevice}, Isolation::Session);
            m_socket = std::move(channel.ours);
        } catch (const Error&) {
            ::rmdir(m_root.c_str());
            throw;
        }
        std::atexit([] { instance().dismiss(); });
    }

    /// Waits, so that after an orderly exit everything is gone already.
    void dismiss() const {
        if (::getpid() != m_owner)
            return;
        ::shutdown(m_socket.get(), SHUT_WR);
        while (::waitpid(m_pid, nullptr, 0) < 0 && errno == EINTR) {
        }
    }

    fs::path m_root;
    FileDescriptor m_socket;
    pid_t m_pid = 0;
    pid_t m_owner = ::getpid();
};

} // namespace

const fs::path& scratchRoot() {
    return Janitor::instance().root();
}

void watchGroup(pid_t group) {
    Janitor::instance().tell("watch", group);
}

void forgetGroup(pid_t group) {
    Janitor::instance().tell("forget", group);
}

} // namespace fxsleuth::janitor

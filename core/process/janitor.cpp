#include "core/process/janitor.h"

#include "core/process/spawn.h"
#include "core/support/full_disk.h"

#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <fcntl.h>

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

/// A root gets this file once it is locked. It names the machine, since others may not see the lock.
fs::path markerOf(const fs::path& root) {
    utsname machine{};
    ::uname(&machine);
    return root / fmt::format("locked-on-{}", static_cast<const char*>(machine.nodename));
}

/// Not open if another process has the lock.
FileDescriptor lockRoot(const fs::path& root) {
    FileDescriptor folder(::open(root.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    return ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : FileDescriptor();
}

/// Those whose janitor died too, as in a power cut or when a whole control group is killed.
void removeAbandonedRoots(const fs::path& parent) {
    std::error_code error;
    for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        const fs::path& root = entry->path();
        struct stat status{};
        if (!root.filename().native().starts_with(kScratchPrefix) || ::lstat(root.c_str(), &status) != 0 ||
            status.st_uid != ::geteuid())
            continue;
        std::error_code ignored;
        if (fs::exists(markerOf(root), ignored) && lockRoot(root).isOpen())
            fs::remove_all(root, ignored);
    }
}

fs::path makeScratchRoot() {
    const char* chosen = std::getenv("TMPDIR");
    const fs::path parent = fs::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
    removeAbandonedRoots(parent);
    std::string pattern = parent / fmt::format("{}XXXXXX", kScratchPrefix);
    if (::mkdtemp(pattern.data()) == nullptr) {
        const int code = errno;
        throwIfDiskIsFull(code, pattern);
        throw Error("cannot write temporary files to {}: {}; set TMPDIR to a writable folder",
                    parent.string(), std::generic_category().message(code));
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
    Janitor() : m_root(makeScratchRoot()), m_lock(lockRoot(m_root)) {
        if (m_lock.isOpen())
            ::mknod(markerOf(m_root).c_str(), S_IFREG | 0600, 0);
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
            std::error_code ignored;
            fs::remove_all(m_root, ignored);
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
    FileDescriptor m_lock;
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

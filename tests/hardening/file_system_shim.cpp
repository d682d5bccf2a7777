// For LD_PRELOAD. It counts the changes of names under $SHIM_FOLDER, in all processes, as the size of the
// file $SHIM_COUNTER, and kills the session's leader just before change number $SHIM_KILL_AT. With
// $SHIM_NO_TMPFILE, it refuses files without a name, as NFS does.

#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

namespace {

void countChange(const char* path) {
    const char* folder = std::getenv("SHIM_FOLDER");
    if (folder == nullptr || std::strncmp(path, folder, std::strlen(folder)) != 0)
        return;
    const int counter = ::open(std::getenv("SHIM_COUNTER"), O_WRONLY | O_APPEND | O_CREAT, 0600);
    const off_t count = ::write(counter, ".", 1) == 1 ? ::lseek(counter, 0, SEEK_CUR) : 0;
    ::close(counter);
    if (count == std::strtol(std::getenv("SHIM_KILL_AT"), nullptr, 10)) {
        ::kill(::getsid(0), SIGKILL);
        std::raise(SIGKILL);
    }
}

template <typename... Arguments>
int change(const char* function, const char* path, Arguments... arguments) {
    countChange(path);
    return reinterpret_cast<int (*)(Arguments...)>(::dlsym(RTLD_NEXT, function))(arguments...);
}

} // namespace

extern "C" {

int rename(const char* from, const char* to) noexcept {
    return change("rename", to, from, to);
}

int linkat(int fromFolder, const char* from, int toFolder, const char* to, int flags) noexcept {
    return change("linkat", to, fromFolder, from, toFolder, to, flags);
}

int mkdir(const char* path, mode_t mode) noexcept {
    return change("mkdir", path, path, mode);
}

int rmdir(const char* path) noexcept {
    return change("rmdir", path, path);
}

int remove(const char* path) noexcept {
    return change("remove", path, path);
}

int open(const char* path, int flags, ...) {
    const bool isNameless = (flags & O_TMPFILE) == O_TMPFILE;
    if (isNameless && std::getenv("SHIM_NO_TMPFILE") != nullptr) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list more;
    va_start(more, flags);
    const mode_t mode = isNameless || (flags & O_CREAT) != 0 ? va_arg(more, mode_t) : 0;
    va_end(more);
    return static_cast<int>(::syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}
}

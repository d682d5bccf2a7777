#include "app/window/desktop/lost_pages.h"

#include "core/support/file_descriptor.h"

#include <sys/eventfd.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <fcntl.h>
#include <span>
#include <unistd.h>

namespace fxsleuth::app {
namespace {

// For the signal handler, which can be given nothing.
int lostPageEvent = -1;
uintptr_t pageSize = 0;

/// How much of its mapping lies from that page on; one page if that is unknown. Safe in a signal handler.
size_t restOfMapping(uintptr_t page) {
    const FileDescriptor maps(::open("/proc/self/maps", O_RDONLY | O_CLOEXEC));
    std::array<char, 4096> block{};
    // Each line starts with "first-end ", in hexadecimal.
    std::array<uintptr_t, 2> range{};
    size_t field = 0;
    for (ssize_t count = 0; (count = ::read(maps.get(), block.data(), block.size())) > 0;) {
        for (const char c : std::span(block).first(count)) {
            if (c == '\n') {
                if (range[0] <= page && page < range[1])
                    return range[1] - page;
                range = {};
                field = 0;
            } else if (c == '-' || c == ' ') {
                ++field;
            } else if (field < range.size()) {
                range[field] = range[field] * 16 + (c <= '9' ? c - '0' : c - 'a' + 10);
            }
        }
    }
    return pageSize;
}

/// The later pages are gone too. Replaced one by one, they could use up the mappings that a process may have.
void replaceLostPages(int signal, siginfo_t* fault, void*) {
    const int savedErrno = errno;
    char* address = static_cast<char*>(fault->si_addr);
    char* page = address - reinterpret_cast<uintptr_t>(address) % pageSize;
    if (fault->si_code == BUS_ADRERR &&
        ::mmap(page, restOfMapping(reinterpret_cast<uintptr_t>(page)), PROT_READ,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
        ::eventfd_write(lostPageEvent, 1);
    } else {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
    errno = savedErrno;
}

} // namespace

int surviveLostPages() {
    if (lostPageEvent < 0) {
        lostPageEvent = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        pageSize = ::sysconf(_SC_PAGESIZE);
        struct sigaction action{};
        action.sa_sigaction = replaceLostPages;
        action.sa_flags = SA_SIGINFO;
        ::sigaction(SIGBUS, &action, nullptr);
    }
    return lostPageEvent;
}

} // namespace fxsleuth::app

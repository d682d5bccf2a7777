#include "app/cli/interrupt.h"

#include <csignal>
#include <thread>

namespace fxsleuth::cli {

std::stop_token stopOnInterrupt() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    // A thread, because a stop request runs callbacks, which a signal handler may not.
    const std::stop_source source;
    std::thread([signals, source]() mutable {
        int signal = 0;
        ::sigwait(&signals, &signal);
        source.request_stop();
        ::sigwait(&signals, &signal);
        ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
        std::raise(signal);
    }).detach();
    return source.get_token();
}

} // namespace fxsleuth::cli

#include "minifier/trials/allowance.h"

#include <condition_variable>
#include <mutex>

namespace fxsleuth::minifier {
namespace {

// The clock counts nanoseconds, and would overflow on an absurd budget.
constexpr Seconds kLongestWait = std::chrono::years(10);

} // namespace

Allowance::Allowance(const Budget& budget, std::stop_token userStop)
    : m_trials(budget.trials), m_userStop(std::move(userStop)),
      m_link(m_userStop, [this] { m_source.request_stop(); }) {
    if (!budget.time)
        return;
    m_timer = std::jthread([this, time = std::min(*budget.time, kLongestWait)](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, done, time, [] { return false; });
        m_source.request_stop();
    });
}

void Allowance::requireAnother(int trials) const {
    throwIfCancelled(stop());
    if (!m_isLifted && m_trials && trials >= *m_trials)
        throw Cancelled();
}

} // namespace fxsleuth::minifier

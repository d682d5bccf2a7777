#include "minifier/trials/allowance.h"

#include <condition_variable>
#include <limits>
#include <mutex>

namespace fxsleuth::minifier {
namespace {

// The clock counts nanoseconds, and would overflow on an absurd budget.
constexpr Seconds kLongestWait = std::chrono::years(10);

} // namespace

Allowance::Allowance(const Budget& budget, std::stop_token userStop)
    : m_budget(budget), m_userStop(std::move(userStop)),
      m_link(m_userStop, [this] { m_source.request_stop(); }) {}

void Allowance::start(int trials) {
    if (hasStarted())
        return;
    m_lastTrial = int64_t{trials} + m_budget.trials.value_or(std::numeric_limits<int>::max());
    if (!m_budget.time)
        return;
    m_timer =
        std::jthread([this, time = std::min(*m_budget.time, kLongestWait)](const std::stop_token& done) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any().wait_for(lock, done, time, [] { return false; });
            m_source.request_stop();
        });
}

void Allowance::requireAnother(int trials) const {
    throwIfCancelled(stop());
    if (!m_isLifted && m_lastTrial && trials >= *m_lastTrial)
        throw Cancelled();
}

} // namespace fxsleuth::minifier

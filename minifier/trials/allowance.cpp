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
    if (m_budget.time)
        startTimer(std::min(*m_budget.time, kLongestWait));
}

void Allowance::startTimer(Seconds time) {
    m_deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
    m_timer = std::jthread([this, deadline = m_deadline](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_until(lock, done, deadline, [] { return false; });
        if (!done.stop_requested())
            m_source.request_stop();
    });
}

void Allowance::exempt(const std::function<void()>& wait) {
    const bool isTimed = m_timer.joinable();
    const Seconds left = m_deadline - Clock::now();
    m_timer = {};
    wait();
    if (isTimed)
        startTimer(left);
}

void Allowance::requireAnother(int trials) const {
    throwIfCancelled(stop());
    if (!m_isLifted && m_lastTrial && trials >= *m_lastTrial)
        throw Cancelled();
}

} // namespace fxsleuth::minifier

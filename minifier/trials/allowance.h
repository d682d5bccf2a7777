#pragma once

#include "minifier/settings.h"

#include <thread>

namespace fxsleuth::minifier {

/// Turns a budget and the user's stop request into one stop request.
class Allowance {
public:
    Allowance(const Budget& budget, std::stop_token userStop);

    /// Starts to count time, and the trials after so many. Only the first call does anything.
    void start(int trials);
    bool hasStarted() const { return m_lastTrial.has_value(); }

    std::stop_token stop() const { return m_isLifted ? m_userStop : m_source.get_token(); }
    const std::stop_token& userStop() const { return m_userStop; }
    /// Throws Cancelled unless there may be a trial after so many.
    void requireAnother(int trials) const;
    /// Calls `wait` with the clock stopped.
    void exempt(const std::function<void()>& wait);
    /// Ends the budget, for what has to be done once it has run out.
    void lift() { m_isLifted = true; }

private:
    using Clock = std::chrono::steady_clock;

    void startTimer(Seconds time);

    Budget m_budget;
    std::optional<int64_t> m_lastTrial;
    std::stop_token m_userStop;
    std::stop_source m_source;
    std::stop_callback<std::function<void()>> m_link;
    Clock::time_point m_deadline;
    std::jthread m_timer;
    bool m_isLifted = false;
};

} // namespace fxsleuth::minifier

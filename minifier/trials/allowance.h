#pragma once

#include "minifier/settings.h"

#include <thread>

namespace fxsleuth::minifier {

/// Turns a budget and the user's stop request into one stop request. The time runs from construction.
class Allowance {
public:
    Allowance(const Budget& budget, std::stop_token userStop);

    /// Never stops after lift().
    std::stop_token stop() const { return m_isLifted ? std::stop_token() : m_source.get_token(); }
    const std::stop_token& userStop() const { return m_userStop; }
    /// Throws Cancelled unless there may be a trial after so many.
    void requireAnother(int trials) const;
    /// For what has to be done however the hunt ended.
    void lift() { m_isLifted = true; }

private:
    std::optional<int> m_trials;
    std::stop_token m_userStop;
    std::stop_source m_source;
    std::stop_callback<std::function<void()>> m_link;
    std::jthread m_timer;
    bool m_isLifted = false;
};

} // namespace fxsleuth::minifier

#pragma once

#include <QApplication>
#include <QTimer>

#include <ctime>
#include <functional>
#include <utility>

namespace fxsleuth::benchmark {

/// A time or a duration in milliseconds: by the clock that all processes share, and as CPU time of the GUI
/// thread.
struct Time {
    double wall = 0;
    double cpu = 0;

    static Time now() {
        const auto read = [](clockid_t clock) {
            timespec time{};
            clock_gettime(clock, &time);
            return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
        };
        return {read(CLOCK_MONOTONIC), read(CLOCK_THREAD_CPUTIME_ID)};
    }
    Time operator-(Time earlier) const { return {wall - earlier.wall, cpu - earlier.cpu}; }
};

/// Watches the event loop. A stall is the time between two ticks of a timer that is due every millisecond.
class Probe : public QObject {
public:
    Probe() {
        m_heartbeat.setTimerType(Qt::PreciseTimer);
        connect(&m_heartbeat, &QTimer::timeout, this, &Probe::tick);
        m_heartbeat.start(1);
    }

    /// Turns the event loop at least once.
    void waitUntil(const std::function<bool()>& condition) {
        const double deadline = Time::now().wall + kPatience;
        QApplication::processEvents();
        while (!condition()) {
            if (Time::now().wall > deadline)
                throw std::runtime_error("the window did not answer");
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
    }

    /// And a little longer, for whatever a timer has put off.
    void waitWhile(const std::function<bool()>& isBusy) {
        double lastBusy = Time::now().wall;
        waitUntil([&] {
            lastBusy = isBusy() ? Time::now().wall : lastBusy;
            return Time::now().wall - lastBusy > 300;
        });
    }

    /// Until the widget has been painted while `isReady` held.
    void waitForPaint(QWidget* widget, std::function<bool()> isReady) {
        m_isReady = std::move(isReady);
        widget->installEventFilter(this);
        waitUntil([&] { return !m_isReady; });
        widget->removeEventFilter(this);
    }

    /// Since the last call.
    Time takeLongestStall() {
        tick();
        return std::exchange(m_longest, {});
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() == QEvent::Paint && m_isReady && m_isReady())
            m_isReady = nullptr;
        return false;
    }

private:
    static constexpr double kPatience = 120e3;

    void tick() {
        const Time now = Time::now();
        const Time gap = now - std::exchange(m_lastTick, now);
        m_longest = {std::max(m_longest.wall, gap.wall), std::max(m_longest.cpu, gap.cpu)};
    }

    QTimer m_heartbeat;
    Time m_lastTick = Time::now();
    Time m_longest;
    std::function<bool()> m_isReady;
};

} // namespace fxsleuth::benchmark

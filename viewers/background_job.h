#pragma once

#include <QString>

#include <functional>
#include <memory>
#include <stop_token>

namespace fxsleuth::viewers {

/// Runs one kind of work off the GUI thread. Each run has a number, and only the latest one is heard.
/// No method waits, the destructor included, so the work must own or share all that it reads.
class BackgroundJob {
public:
    /// Runs on the GUI thread, unless its run has been dropped by then.
    using Delivery = std::function<void()>;

    struct Context {
        std::stop_token stop;
        /// Reports progress.
        std::function<void(Delivery)> post;
    };

    using Work = std::function<Delivery(const Context&)>;
    using ErrorHandler = std::function<void(const QString& message)>;

    BackgroundJob() = default;
    BackgroundJob(const BackgroundJob&) = delete;
    BackgroundJob& operator=(const BackgroundJob&) = delete;
    ~BackgroundJob() { drop(); }

    /// Drops the previous run. `onError` gets the message of whatever `work` throws.
    void start(Work work, ErrorHandler onError);
    /// Asks the run to end early, and still delivers its result.
    void requestStop() { m_stop.request_stop(); }
    /// Asks the run to end early, and discards its result.
    void drop();
    bool isRunning() const { return m_state->isRunning; }

    /// Call before the application object goes.
    static void waitForAll();

private:
    struct State {
        int latest = 0;
        bool isRunning = false;
    };

    std::shared_ptr<State> m_state = std::make_shared<State>();
    std::stop_source m_stop;
};

} // namespace fxsleuth::viewers

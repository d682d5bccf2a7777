#pragma once

#include "app/window/hunt/trial_log.h"

#include <condition_variable>
#include <mutex>

namespace fxsleuth::app {

/// Between a hunt's thread and the window. The window collects the news at its own pace, so that fast trials
/// cannot flood the event loop.
class HuntChannel {
public:
    struct News {
        TrialLog trials;
        /// The smallest failing set, as of the last of those trials.
        minifier::NodeSet best;
        std::vector<minifier::Culprit> culprits;
    };

    /// It refers to this channel and to the index.
    minifier::HuntObserver observer(const NodeIndex& index, const std::stop_token& stop) {
        const auto onTrial = [this, &index](const minifier::Progress& progress) {
            TrialRecord record = TrialRecord::of(progress, index);
            minifier::NodeSet best = index.find(progress.best);
            const std::scoped_lock lock(m_mutex);
            m_news.trials.add(std::move(record));
            m_news.best = std::move(best);
        };
        const auto onCulprit = [this](const minifier::Culprit& culprit) {
            const std::scoped_lock lock(m_mutex);
            m_news.culprits.push_back(culprit);
        };
        const auto beforeTrial = [this, stop] {
            std::unique_lock lock(m_mutex);
            m_isWaiting = true;
            m_resumed.wait(lock, stop, [this] { return !m_isPaused; });
            m_isWaiting = false;
        };
        return {.onTrial = onTrial, .onCulprit = onCulprit, .beforeTrial = beforeTrial};
    }

    News collect() {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_news, {});
    }

    void setPaused(bool isPaused) {
        const std::scoped_lock lock(m_mutex);
        m_isPaused = isPaused;
        m_resumed.notify_all();
    }

    /// Whether the hunt has come to rest after a pause.
    bool isWaiting() {
        const std::scoped_lock lock(m_mutex);
        return m_isWaiting;
    }

private:
    std::mutex m_mutex;
    std::condition_variable_any m_resumed;
    News m_news;
    bool m_isPaused = false;
    bool m_isWaiting = false;
};

} // namespace fxsleuth::app

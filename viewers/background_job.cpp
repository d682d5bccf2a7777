#include "viewers/background_job.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace fxsleuth::viewers {
namespace {

// Jobs mostly wait for child processes, so a layout must not queue behind a conversion on a small machine.
constexpr int kMaxThreads = 32;

QThreadPool& pool() {
    static QThreadPool threads;
    threads.setMaxThreadCount(kMaxThreads);
    return threads;
}

} // namespace

void BackgroundJob::start(Work work, ErrorHandler onError) {
    drop();
    m_stop = {};
    m_state->isRunning = true;
    const auto post = [state = m_state, number = m_state->latest](Delivery delivery) {
        const auto deliverIfLatest = [state, number, delivery = std::move(delivery)] {
            if (state->latest == number)
                delivery();
        };
        QMetaObject::invokeMethod(QCoreApplication::instance(), deliverIfLatest, Qt::QueuedConnection);
    };
    pool().start([context = Context{m_stop.get_token(), post}, state = m_state, work = std::move(work),
                  onError = std::move(onError)] {
        Delivery outcome;
        try {
            outcome = work(context);
        } catch (const std::exception& error) {
            outcome = [onError, message = QString::fromUtf8(error.what())] { onError(message); };
        }
        context.post([state, outcome = std::move(outcome)] {
            state->isRunning = false;
            outcome();
        });
    });
}

void BackgroundJob::drop() {
    m_stop.request_stop();
    ++m_state->latest;
    m_state->isRunning = false;
}

void BackgroundJob::waitForAll() {
    pool().waitForDone();
}

} // namespace fxsleuth::viewers

#pragma once

#include "app/window/workbench/banner.h"
#include "app/window/workbench/workbench.h"

#include <QTimer>

namespace fxsleuth::app {

/// `act` is called for as long as `owner` lives.
QPushButton* makeButton(const QString& name, const QString& text, QObject* owner,
                        const std::function<void()>& act);

struct Question {
    struct Answer {
        QString name; ///< The object name of its button.
        QString text;
        std::function<void()> then;
    };

    QString name;
    QString title;
    QString text;
    /// Shown in full, one to a paragraph, with nothing invisible in them.
    std::vector<std::string> listing;
    /// Return chooses the last. Cancel is added, and does nothing.
    std::vector<Answer> answers;
};

/// Returns at once.
void ask(Workbench& workbench, const Question& question);

/// Background work that shows a banner with a Cancel button once it has taken long enough to be noticed.
class AnnouncedJob : public QObject {
public:
    AnnouncedJob(Workbench& workbench, const QString& bannerName);

    void start(const QString& title, const fs::path& file, viewers::BackgroundJob::Work work,
               viewers::BackgroundJob::ErrorHandler onError);
    void drop();
    bool isRunning() const { return m_job.isRunning(); }

private:
    void refresh();

    Workbench& m_workbench;
    viewers::BackgroundJob m_job;
    Banner* m_banner;
    Banner::Message m_message;
    QTimer m_delay;
};

} // namespace fxsleuth::app

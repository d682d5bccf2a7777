#pragma once

#include <QFrame>

class QHBoxLayout;
class QLabel;
class QProgressBar;
class QPushButton;

namespace fxsleuth::app {

/// A coloured strip with a message in plain text, and buttons. Hidden until it has something to say.
class Banner : public QFrame {
    Q_OBJECT

public:
    enum class Tone { Busy, Notice, Success, Warning, Failure };

    struct Message {
        Tone tone = Tone::Notice;
        QString title;
        QString text;
        /// Shown on request: a log, or the rest of a list.
        QString details;
    };

    explicit Banner(const QString& name);

    /// One line at any width, for use inside a pane. The tooltip has the whole text.
    void makeCompact();
    void present(const Message& message);
    const Message& message() const { return m_message; }
    QPushButton* addButton(const QString& name, const QString& text, const std::function<void()>& action);

private:
    void showDetails();

    Message m_message;
    QHBoxLayout* m_row;
    QLabel* m_title;
    QLabel* m_text;
    QProgressBar* m_activity;
    QPushButton* m_detailsButton;
};

} // namespace fxsleuth::app

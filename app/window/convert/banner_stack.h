#pragma once

#include "app/window/workbench/banner.h"

namespace fxsleuth::app {

class Session;
struct Document;

/// How far the document's check has got, or its verdict.
Banner::Message describeCheck(const Document& document, const std::string& converterName);

/// Says where a session stands: messages, the verdict and the warnings.
class BannerStack : public QWidget {
    Q_OBJECT

public:
    explicit BannerStack(Session& session);

    /// Until the next message. An empty title ends it.
    void showActivity(const QString& title);

Q_SIGNALS:
    void cancelRequested();
    void setUpRequested();

private:
    void refresh();
    void showMessage(Banner::Tone tone, const QString& title, const QString& text);

    Session& m_session;
    Banner* m_message;
    Banner* m_verdict;
    Banner* m_warnings;
    QPushButton* m_dismiss;
    QPushButton* m_cancel;
    QPushButton* m_stop;
    QPushButton* m_setUp;
    QPushButton* m_checkAgain;
    QPushButton* m_convertInstead;
    QStringList m_dismissedWarnings;
};

} // namespace fxsleuth::app

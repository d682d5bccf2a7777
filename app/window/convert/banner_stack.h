#pragma once

#include "app/window/workbench/banner.h"

namespace fxsleuth::app {

class Session;

/// Says where a session stands: messages, the verdict and the warnings.
class BannerStack : public QWidget {
    Q_OBJECT

public:
    explicit BannerStack(Session& session);

Q_SIGNALS:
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

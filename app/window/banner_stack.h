#pragma once

#include <QWidget>

class QPushButton;

namespace fxsleuth::app {

class Banner;
class Session;

/// Says where a session stands: messages, the minifier's progress or result, the verdict and the warnings.
class BannerStack : public QWidget {
    Q_OBJECT

public:
    explicit BannerStack(Session& session);

Q_SIGNALS:
    void exportRequested();

private:
    void refresh();
    void refreshMessage();
    void refreshMinify();

    Session& m_session;
    Banner* m_message;
    Banner* m_minify;
    Banner* m_verdict;
    Banner* m_warnings;
    QPushButton* m_dismiss;
    QPushButton* m_cancel;
    QPushButton* m_showWhole;
    QPushButton* m_showCulprit;
    QPushButton* m_export;
    QPushButton* m_stop;
    QPushButton* m_checkAgain;
    QPushButton* m_convertInstead;
    bool m_wasMinifying = false;
};

} // namespace fxsleuth::app

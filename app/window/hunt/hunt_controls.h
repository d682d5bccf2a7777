#pragma once

#include "app/window/workbench/session.h"

#include <QWidget>

class QAction;
class QComboBox;
class QLineEdit;
class QPushButton;
class QStringListModel;

namespace fxsleuth::app {

/// The hunt's part of the tool bar. It edits the session's settings, and follows them.
class HuntControls : public QWidget {
public:
    HuntControls(Session& session, QAction* minify);

    void showOptions();

private:
    QLineEdit* addField(const QString& name, const QString& accessibleName, QPushButton* minify);
    void storePredicate();
    void showPredicate();
    void listOperators();

    Session& m_session;
    QComboBox* m_predicate;
    QLineEdit* m_script = nullptr;
    QLineEdit* m_operator = nullptr;
    QStringListModel* m_operators;
    QPushButton* m_optionsButton;
    QWidget* m_options;
};

} // namespace fxsleuth::app

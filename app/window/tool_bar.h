#pragma once

#include <QToolBar>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace fxsleuth::app {

class Session;

/// Open, the converter's settings, and the minifier's.
class ToolBar : public QToolBar {
    Q_OBJECT

public:
    explicit ToolBar(Session& session);

Q_SIGNALS:
    void openRequested();
    void compareRequested();

private:
    QComboBox* addChoice(const QString& name, const QString& label);
    void addConverterChoices();
    void addMinifyControls();
    void refresh();
    void refreshMethods();

    Session& m_session;
    QLabel* m_fileName;
    QComboBox* m_method = nullptr;
    /// What shows only for an artifact by itself, and what shows otherwise.
    QList<QAction*> m_artifactSlots;
    QList<QAction*> m_modelSlots;
    QPushButton* m_compare;
    QComboBox* m_converter = nullptr;
    QComboBox* m_precision = nullptr;
    QComboBox* m_predicate = nullptr;
    QLineEdit* m_script;
    QAction* m_scriptSlot = nullptr;
    QPushButton* m_minify;
};

} // namespace fxsleuth::app

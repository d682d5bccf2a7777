#pragma once

#include <QWidget>

class QAction;
class QComboBox;
class QLabel;
class QPushButton;

namespace fxsleuth::app {

class Session;
class Workbench;

/// The first part of the tool bar: the file, and its converter or, for an artifact, its method.
class ConverterControls : public QWidget {
public:
    ConverterControls(Workbench& workbench, QAction* showOptions, QAction* compare);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void chooseConverter();
    void refresh();
    void refreshFileName();
    void refreshMethods();
    void refreshSettings();

    Session& m_session;
    QLabel* m_fileName;
    QWidget* m_forArtifact;
    QWidget* m_forModel;
    QComboBox* m_method;
    QComboBox* m_converter;
    QComboBox* m_precision;
    QPushButton* m_options;
    QPushButton* m_compare;
};

} // namespace fxsleuth::app

#pragma once

#include "app/window/workbench/workbench.h"
#include "viewers/theme.h"

#include <QLabel>

class QAction;
class QProgressBar;
class QPushButton;
class QTableView;
class QToolButton;

namespace fxsleuth::app {

/// Plain text for a pane's header, in up to two lines. What does not fit is in its tooltip.
class HeaderNote : public QLabel {
public:
    explicit HeaderNote(const QString& name);
    void setNote(const QString& note, viewers::Ink ink = viewers::Ink::Text);

protected:
    void resizeEvent(QResizeEvent*) override { fit(); }

private:
    void fit();

    QString m_note;
};

/// What a panel shows while it has nothing else: why, and the next step.
class Placeholder : public QWidget {
public:
    /// The text and the button are called `name` + "Text" and `name` + "Button".
    explicit Placeholder(const QString& name);
    /// With no action there is no button.
    void say(const QString& text, QAction* action = nullptr, bool isWorking = false);

private:
    QLabel* m_text;
    QProgressBar* m_progress;
    QPushButton* m_button;
    QAction* m_action = nullptr;
};

/// Adds it to the menu Numbers. A button for it shows `shortText`.
QAction* addNumbersAction(Workbench& workbench, const Workbench::ActionSpec& spec, const QString& shortText,
                          const std::function<void()>& act);
/// It shows the action's icon text, and is called by the action's name + "Button".
QToolButton* buttonFor(QAction* action);
/// Makes a read-only table of figures dense enough for a low panel.
void makeCompact(QTableView& table);
/// With a hairline between the parts, which share the width as their weights say.
QWidget* sideBySide(std::initializer_list<std::pair<QWidget*, int>> parts);

} // namespace fxsleuth::app

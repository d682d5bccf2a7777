#pragma once

#include "viewers/stages/stage_content.h"

#include <QWidget>

class QLabel;
class QToolButton;

namespace fxsleuth::viewers {

/// A few coloured counts, which are also the legend, and a sentence.
struct Summary {
    std::vector<std::pair<QString, Tint>> chips;
    QString text;
};

Summary summarise(const DiffCounts& counts);
Summary summarise(const Delegation& delegation);

/// A summary on one line, with buttons that step through what it counts. Its accessible name has it all.
class SummaryStrip : public QWidget {
    Q_OBJECT

public:
    /// `noun` is what the buttons step through. `control`, if any, goes before them.
    SummaryStrip(const QString& name, const QString& noun, QWidget* control = nullptr);

    void present(Summary summary);
    /// `current` is -1 before the first step. With no stops, there are no buttons.
    void setPosition(int current, int count);

Q_SIGNALS:
    void stepped(int direction);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Summary m_summary;
    QWidget* m_room;
    QWidget* m_stepper;
    QLabel* m_position;
};

/// A flat button for a pane's header or strips. A click leaves the keys where they are.
QToolButton* makePaneButton(const QString& name, const QString& text, const QString& toolTip);

} // namespace fxsleuth::viewers

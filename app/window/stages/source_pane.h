#pragma once

#include "app/window/stages/conversions.h"
#include "app/window/stages/pane_choice.h"

class QMenu;
class QPushButton;

namespace fxsleuth::app {

class Banner;

/// A pane, with the menu that chooses its converter, and the verdict of one that is not the session's.
class SourcePane : public QObject {
    Q_OBJECT

public:
    SourcePane(const QString& name, Session& session, viewers::SelectionModel& selection,
               Conversions& conversions);

    viewers::StagePane& widget() const { return *m_pane; }
    const PaneSource& source() const { return m_source; }
    PaneChoice choice() const { return {m_source, m_pane->look()}; }
    /// The source takes effect with the next refresh.
    void setChoice(const PaneChoice& choice);
    /// The conversions must be up to date.
    void refresh();

Q_SIGNALS:
    void sourceChosen();

private:
    QString titleOf(const PaneSource& source) const;
    void fillMenu(QMenu& menu);

    Session& m_session;
    Conversions& m_conversions;
    PaneSource m_source;
    QToolButton* m_title;
    Banner* m_verdict;
    QPushButton* m_stop;
    QPushButton* m_checkAgain;
    viewers::StagePane* m_pane;
};

} // namespace fxsleuth::app

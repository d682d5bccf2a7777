#pragma once

#include "app/window/hunt/hunt_actions.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QStackedWidget;
class QTabBar;
class QTreeView;

namespace fxsleuth::app {

class HuntTable;
class TrialChart;

/// The chart, the list of trials or of culprits, and the account of the chosen one.
class HuntPanel : public QWidget {
public:
    HuntPanel(HuntController& hunt, viewers::SelectionModel& selection, const HuntActions& actions);

    /// Out of view, it does no work.
    void setInView(bool isInView);
    /// Selects the nodes of the chosen trial or culprit.
    void selectNodes();

private:
    enum class List { Trials, Culprits };

    QWidget* makeHeader(const HuntActions& actions);
    QWidget* makeEmptyPage(QAction* minify);
    QTreeView* addList(const QString& name, const QString& title, HuntTable* table);
    List list() const;
    void showList(List list);
    void chooseTrial(int trial);
    void refresh();
    void showAccount();

    HuntController& m_hunt;
    viewers::SelectionModel& m_selection;
    QTabBar* m_tabs;
    QLabel* m_note;
    QAction* m_selectNodes;
    QStackedWidget* m_pages;
    QStackedWidget* m_lists;
    TrialChart* m_chart;
    HuntTable* m_trialTable;
    HuntTable* m_culpritTable;
    QTreeView* m_trials;
    QTreeView* m_culprits;
    QPlainTextEdit* m_account;
    QString m_accountText;
    std::vector<QWidget*> m_handButtons;
    std::vector<QWidget*> m_culpritButtons;
    bool m_isInView = false;
    bool m_isRefreshing = false;
    /// Until the user chooses an earlier trial.
    bool m_followsLatest = true;
};

} // namespace fxsleuth::app

#pragma once

#include "viewers/stages/content_view.h"

class QLabel;
class QSplitter;
class QToolButton;

namespace fxsleuth::viewers {

class StageList;
class SummaryStrip;

/// What the user has chosen in a pane, whatever series it shows.
struct PaneLook {
    StageName stage;
    bool showsGraph = false;
    bool showsDiff = false;
    /// Whether a diff is against the other pane, and not against the stage before.
    bool comparesPanes = false;
    bool showsList = true;
    bool hidesUnchanged = false;
};

/// A series of stages: their list, beside the chosen one as a graph, as text or as a diff.
class StagePane : public QWidget {
    Q_OBJECT

public:
    /// `title` goes first in the header, and `banner` under it.
    StagePane(SelectionModel& selection, QWidget* title, QWidget* banner);

    void setSeries(StageSeries series);
    const StageSeries& series() const { return m_series; }
    void setLook(const PaneLook& look);
    PaneLook look() const;
    /// What the other pane shows.
    void setCounterpart(SharedStage stage);
    /// Null until there is a series.
    SharedStage currentStage() const {
        return m_series.stages.empty() ? nullptr : m_series.stages[m_current];
    }

    ContentView& view() const { return *m_view; }
    /// To the nearest stage in the list before (-1) or after (1) the current one.
    void stepStage(int direction);

Q_SIGNALS:
    /// Of the current stage, the look or the content.
    void changed();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makeHeader(QWidget* title);
    QWidget* makePage();
    void chooseStage(int stage);
    void refresh();
    void refreshControls();
    void refreshStrips();
    void refreshNote();
    void fitList();

    StageSeries m_series;
    PaneLook m_look;
    SharedStage m_counterpart;
    int m_current = 0;
    bool m_fitsList = true;

    ContentView* m_view;
    StageList* m_list;
    QSplitter* m_splitter;
    QLabel* m_note;
    QLabel* m_linkNote;
    QWidget* m_graphControls;
    QToolButton* m_listButton;
    QToolButton* m_graphButton;
    QToolButton* m_textButton;
    QToolButton* m_diffButton;
    QToolButton* m_baselineButton;
    SummaryStrip* m_changes;
    SummaryStrip* m_partitions;
};

} // namespace fxsleuth::viewers

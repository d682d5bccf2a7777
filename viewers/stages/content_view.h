#pragma once

#include "viewers/background_job.h"
#include "viewers/selection_model.h"
#include "viewers/stages/stage_content.h"

#include <QStackedWidget>
#include <QTimer>

namespace fxsleuth::viewers {

class GraphView;
class ListingView;

/// One stage as a graph or as text, prepared off the GUI thread.
class ContentView : public QStackedWidget {
    Q_OBJECT

public:
    explicit ContentView(SelectionModel& selection);

    /// What is shown stays until the new content is ready.
    void request(const ContentRequest& request);
    bool isBusy() const;

    GraphView* graph() const { return m_graph; }
    bool showsGraph() const;
    /// Without its tree and its listing, which the views have taken.
    const StageContent& content() const { return m_content; }
    /// The request that gave the content.
    const ContentRequest& shown() const { return m_shown; }
    QString note() const;

    /// Drawn on the model's own graph, where nothing else is.
    void setModelTints(const Tints& tints);

    /// Selects the next (1) or the previous (-1) of the content's stops, and wraps around.
    void step(int direction);
    /// -1 before the first step.
    int currentStop() const { return m_currentStop; }

Q_SIGNALS:
    /// Of the content or the current stop.
    void changed();
    void noteChanged();

private:
    void present(const ContentRequest& request, StageContent content);
    void presentGraph(std::shared_ptr<const ModuleTree> tree);
    void presentListing(Listing listing);
    void applyTints();

    SelectionModel& m_selection;
    GraphView* m_graph;
    ListingView* m_listing;
    ContentRequest m_requested;
    ContentRequest m_shown;
    StageContent m_content;
    std::shared_ptr<const ModuleTree> m_tree;
    Tints m_modelTints;
    int m_currentStop = -1;
    // The model of which each view last showed a stage, and has a place to keep.
    std::weak_ptr<const ModuleTree> m_modelInGraph;
    std::weak_ptr<const ModuleTree> m_modelInListing;
    QString m_problem;
    QTimer m_patience;
    BackgroundJob m_job;
    BackgroundJob m_disposal;
};

} // namespace fxsleuth::viewers

#pragma once

#include "app/window/workbench/workbench.h"
#include "viewers/navigation/indexed_graph.h"

class QPushButton;

namespace fxsleuth::app {

class Banner;

/// Traces producers and consumers through Marks::traced, with its actions and the banner that says so.
class Tracer : public QObject {
public:
    explicit Tracer(Workbench& workbench);

    void setModel(std::shared_ptr<const viewers::IndexedGraph> model);
    bool isBusy() const { return m_job.isRunning(); }

private:
    /// Goes one step further if that trace of the selection is on already.
    void traceStep(viewers::TraceDirection direction);
    void start(viewers::OriginSet from, viewers::TraceDirection direction, int steps);
    void present(viewers::Trace trace);
    void end();

    Workbench& m_workbench;
    std::shared_ptr<const viewers::IndexedGraph> m_model;
    /// Empty while no trace is on.
    viewers::OriginSet m_from;
    viewers::TraceDirection m_direction = viewers::TraceDirection::Producers;
    int m_steps = 1;
    viewers::Trace m_trace;
    Banner* m_banner;
    QPushButton* m_further;
    QPushButton* m_wholeCone;
    QPushButton* m_select;
    viewers::BackgroundJob m_job;
};

} // namespace fxsleuth::app

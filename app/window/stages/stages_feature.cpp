#include "app/window/stages/stages_feature.h"

#include "viewers/graph_view.h"
#include "viewers/stage_pane.h"

#include <QSplitter>

namespace fxsleuth::app {
namespace {

QSplitter* split(Qt::Orientation orientation, QWidget* first, QWidget* second, int firstPercent) {
    auto* splitter = new QSplitter(orientation);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    // Sizes beyond the room that there is count as shares of it.
    splitter->setSizes({100 * firstPercent, 100 * (100 - firstPercent)});
    return splitter;
}

class StagesFeature : public Feature {
public:
    explicit StagesFeature(Workbench& workbench)
        : Feature("stages"), m_session(workbench.session()),
          m_graph(new viewers::GraphView(workbench.selection())),
          m_stages(new viewers::StagePane(workbench.selection())) {
        workbench.setModelPage(split(Qt::Horizontal, viewers::makeGraphPane("Graph", m_graph), m_stages, 35));
        connect(&m_session, &Session::shownModelChanged, this, [this] {
            m_graph->setTree(m_session.shown()->tree);
            m_graph->setFocus();
        });
        connect(&m_session, &Session::conversionChanged, this, &StagesFeature::showStages);
    }

    bool isBusy() const override { return m_graph->isBusy() || m_stages->isBusy(); }

private:
    void showStages();

    Session& m_session;
    viewers::GraphView* m_graph;
    viewers::StagePane* m_stages;
};

void StagesFeature::showStages() {
    const Document& document = *m_session.shown();
    if (document.artifact) {
        m_stages->setPages(document.pages);
        return;
    }
    std::vector<Stage> stages{{.name = "exported", .graph = {document.tree, &document.tree->graph()}}};
    std::string failedStage;
    if (const std::optional<Conversion>& conversion = document.conversion) {
        stages.insert(stages.end(), conversion->stages.begin(), conversion->stages.end());
        if (conversion->failure)
            failedStage = conversion->failure->stage;
    }
    m_stages->setStages(std::move(stages), failedStage);
}

} // namespace

std::unique_ptr<Feature> makeStagesFeature(Workbench& workbench) {
    return std::make_unique<StagesFeature>(workbench);
}

} // namespace fxsleuth::app

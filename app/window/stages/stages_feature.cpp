#include "app/window/stages/stages_feature.h"

#include "app/window/stages/source_pane.h"
#include "viewers/graph/graph_view.h"
#include "viewers/theme.h"

#include <QApplication>
#include <QMenu>
#include <QScopedValueRollback>
#include <QSplitter>

namespace fxsleuth::app {
namespace {

using Menu = Workbench::Menu;
using viewers::GraphView;
using viewers::PaneLook;
using viewers::StagePane;
using viewers::StageSeries;
using Choices = std::array<PaneChoice, 2>;

/// Of the width, for a pane with only the model beside one with stages.
constexpr int kModelPercent = 35;

Choices defaultChoices() {
    return {PaneChoice{.source = {.isModel = true}, .look = {.showsGraph = true}}, PaneChoice()};
}

class StagesFeature : public Feature {
public:
    explicit StagesFeature(Workbench& workbench);

    bool isBusy() const override {
        return m_conversions.isBusy() || m_left.widget().view().isBusy() || m_right.widget().view().isBusy();
    }

    Saver saver() const override {
        const nlohmann::json state{{"left", encodeChoice(m_left.choice())},
                                   {"right", encodeChoice(m_right.choice())}};
        return [state] { return SavedPart{.state = state}; };
    }

    Loader loader() override {
        return [this](const SavedPart& part, const Document&) -> std::function<void()> {
            const Choices choices{decodeChoice(part.state.at("left")), decodeChoice(part.state.at("right"))};
            return [this, choices] { choose(choices); };
        };
    }

private:
    void addViewActions();
    void addStageActions();
    void addExportAction();
    void exportPicture();

    void followModel();
    void choose(const Choices& choices);
    void showStage(int stage);
    void refresh();
    void linkPanes();
    void shareWidth();

    /// The pane that last had the focus if it fits, or else the other; null if neither does.
    StagePane* paneWhere(const std::function<bool(const StagePane&)>& fits) const;
    GraphView* activeGraph() const;

    Workbench& m_workbench;
    Session& m_session;
    Conversions m_conversions;
    SourcePane m_left;
    SourcePane m_right;
    QSplitter* m_splitter;
    bool m_isRightActive = false;
    bool m_isRefreshing = false;
    int m_leftPercent = 0;
    fs::path m_file;
};

StagesFeature::StagesFeature(Workbench& workbench)
    : Feature("stages"), m_workbench(workbench), m_session(workbench.session()), m_conversions(m_session),
      m_left("leftPane", m_session, workbench.selection(), m_conversions),
      m_right("rightPane", m_session, workbench.selection(), m_conversions), m_splitter(new QSplitter) {
    for (SourcePane* pane : {&m_left, &m_right}) {
        m_splitter->addWidget(&pane->widget());
        connect(pane, &SourcePane::sourceChosen, this, [this, pane] {
            refresh();
            pane->widget().view().setFocus();
        });
        connect(&pane->widget(), &StagePane::changed, this, &StagesFeature::linkPanes);
        const GraphView* graph = pane->widget().view().graph();
        connect(graph, &GraphView::exported, this, [this](const QString& path) {
            Q_EMIT m_session.noticed("Exported", viewers::displayText(path.toStdString()));
        });
        connect(graph, &GraphView::exportFailed, this, [this](const QString& cause) {
            Q_EMIT m_session.failed("Cannot export the picture", cause);
        });
    }
    m_splitter->setHandleWidth(1);
    m_splitter->setChildrenCollapsible(false);
    workbench.setModelPage(m_splitter);
    addStageActions();
    addViewActions();
    addExportAction();
    connect(&workbench, &Workbench::stageRequested, this, &StagesFeature::showStage);

    connect(&m_session, &Session::shownModelChanged, this, &StagesFeature::followModel);
    connect(&m_session, &Session::stateChanged, this, &StagesFeature::refresh);
    connect(&m_conversions, &Conversions::changed, this, &StagesFeature::refresh);
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* now) {
        if (m_splitter->isAncestorOf(now))
            m_isRightActive = m_right.widget().isAncestorOf(now);
    });
}

void StagesFeature::followModel() {
    // Choices suit the model that they were made for, and a second converter can take minutes.
    const fs::path& file = m_session.wholeModel()->path;
    if (std::exchange(m_file, file) != file)
        choose(defaultChoices());
    else
        refresh();
    m_left.widget().view().setFocus();
}

void StagesFeature::choose(const Choices& choices) {
    {
        const QScopedValueRollback quiet(m_isRefreshing, true);
        m_left.setChoice(choices[0]);
        m_right.setChoice(choices[1]);
    }
    refresh();
}

void StagesFeature::showStage(int stage) {
    const PaneSource ofSession;
    SourcePane& pane = m_left.source() == ofSession && m_right.source() != ofSession ? m_left : m_right;
    pane.setChoice({ofSession, pane.widget().look()});
    refresh();
    // A series starts with the model.
    if (const StageSeries& series = pane.widget().series(); stage + 1 < std::ssize(series.stages)) {
        PaneLook look = pane.widget().look();
        look.stage = viewers::nameOfStage(series, stage + 1);
        pane.widget().setLook(look);
    }
}

void StagesFeature::refresh() {
    if (m_session.shown() == nullptr)
        return;
    {
        const QScopedValueRollback quiet(m_isRefreshing, true);
        m_conversions.update({m_left.source().converter, m_right.source().converter});
        m_left.refresh();
        m_right.refresh();
    }
    shareWidth();
    linkPanes();
}

void StagesFeature::linkPanes() {
    if (m_isRefreshing)
        return;
    const QScopedValueRollback quiet(m_isRefreshing, true);
    for (const auto& [pane, other] : {std::pair(&m_left, &m_right), std::pair(&m_right, &m_left)}) {
        pane->widget().setCounterpart(other->widget().currentStage());
        pane->widget().view().setModelTints(other->widget().view().content().delegation.ofOrigins);
    }
    m_workbench.refreshActions();
}

/// The user's own division stays until a pane gains or loses its stages.
void StagesFeature::shareWidth() {
    const bool isLeftModel = m_left.source().isModel;
    const int percent = isLeftModel == m_right.source().isModel ? 50
                        : isLeftModel                           ? kModelPercent
                                                                : 100 - kModelPercent;
    // Sizes beyond the room that there is count as shares of it.
    if (std::exchange(m_leftPercent, percent) != percent)
        m_splitter->setSizes({100 * percent, 100 * (100 - percent)});
}

StagePane* StagesFeature::paneWhere(const std::function<bool(const StagePane&)>& fits) const {
    for (const bool isRight : {m_isRightActive, !m_isRightActive}) {
        StagePane& pane = (isRight ? m_right : m_left).widget();
        if (pane.currentStage() && fits(pane))
            return &pane;
    }
    return nullptr;
}

GraphView* StagesFeature::activeGraph() const {
    const StagePane* pane = paneWhere([](const StagePane& each) { return each.view().showsGraph(); });
    return pane != nullptr ? pane->view().graph() : nullptr;
}

void StagesFeature::addStageActions() {
    const auto add = [this](Workbench::ActionSpec spec, bool (*fits)(const StagePane&),
                            const std::function<void(StagePane&)>& act) {
        spec.isEnabled = [this, fits] { return paneWhere(fits) != nullptr; };
        m_workbench.addAction(Menu::View, spec, [this, fits, act] { act(*paneWhere(fits)); });
    };
    const auto toggle = [](bool PaneLook::* choice) {
        return [choice](StagePane& pane) {
            PaneLook look = pane.look();
            look.*choice = !(look.*choice);
            pane.setLook(look);
        };
    };
    const auto always = [](const StagePane&) { return true; };
    const auto hasStages = [](const StagePane& pane) { return pane.series().stages.size() > 1; };
    const auto hasStops = [](const StagePane& pane) { return !pane.view().content().stops.empty(); };
    const auto converts = [](const StagePane& pane) {
        return pane.series().kind == StageSeries::Kind::Conversion;
    };
    m_workbench.menu(Menu::View).addSeparator();
    add({"previousStage", "Pre&vious stage", {"Alt+Up"}}, hasStages,
        [](StagePane& pane) { pane.stepStage(-1); });
    add({"nextStage", "&Next stage", {"Alt+Down"}}, hasStages, [](StagePane& pane) { pane.stepStage(1); });
    add({"toggleGraph", "&Graph or text", {"Ctrl+G"}}, always, toggle(&PaneLook::showsGraph));
    add({"toggleDiff", "&Diff", {"Ctrl+D"}}, converts, toggle(&PaneLook::showsDiff));
    add({"previousChange", "Previous change or fall&back", {"Shift+F7"}}, hasStops,
        [](StagePane& pane) { pane.view().step(-1); });
    add({"nextChange", "Next c&hange or fallback", {"F7"}}, hasStops,
        [](StagePane& pane) { pane.view().step(1); });
}

void StagesFeature::addViewActions() {
    const auto add = [this](Workbench::ActionSpec spec, void (GraphView::*act)()) {
        spec.isEnabled = [this] { return activeGraph() != nullptr; };
        return m_workbench.addAction(Menu::View, spec, [this, act] { (activeGraph()->*act)(); });
    };
    m_workbench.menu(Menu::View).addSeparator();
    // On many keyboards, + needs Shift.
    add({"zoomGraphIn", "Zoom &in"}, &GraphView::zoomIn)->setShortcuts({{"Ctrl++"}, {"Ctrl+="}});
    add({"zoomGraphOut", "Zoom &out", {"Ctrl+-"}}, &GraphView::zoomOut);
    add({"fitWholeGraph", "&Fit the whole graph", {"Ctrl+0"}}, &GraphView::fit);
    add({"expandLevel", "Op&en one more level"}, &GraphView::expandLevel);
    add({"collapseAll", "&Close every group"}, &GraphView::collapseAll);
}

void StagesFeature::addExportAction() {
    QAction* action = m_workbench.addAction(
        Menu::File,
        {"exportPicture", "&Export picture…", {"Ctrl+Shift+E"}, [this] { return activeGraph() != nullptr; }},
        [this] { exportPicture(); });
    // It belongs after the entries that later features add, just above Quit.
    QTimer::singleShot(0, this, [action, menu = &m_workbench.menu(Menu::File)] {
        const QList<QAction*> entries = menu->actions();
        menu->insertSeparator(entries.back());
        menu->insertAction(menu->actions().at(entries.size() - 1), action);
    });
}

void StagesFeature::exportPicture() {
    GraphView* graph = activeGraph();
    m_workbench.askForPath({.kind = Workbench::PathRequest::Kind::FileToSave,
                            .title = "Export a picture of the graph, as .svg or .png",
                            .filters = {"Pictures (*.svg *.png)"},
                            .suggestedName = fromPath(m_file.stem()) + ".svg"},
                           [this, graph](const fs::path& file) {
                               if (file.extension() == ".svg" || file.extension() == ".png")
                                   graph->exportPicture(file);
                               else
                                   Q_EMIT m_session.failed("Cannot export the picture",
                                                           "give it a name that ends in .svg or .png");
                           });
}

} // namespace

std::unique_ptr<Feature> makeStagesFeature(Workbench& workbench) {
    return std::make_unique<StagesFeature>(workbench);
}

} // namespace fxsleuth::app

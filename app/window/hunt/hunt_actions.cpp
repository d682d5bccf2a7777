#include "app/window/hunt/hunt_actions.h"

#include <QAction>
#include <QMenu>

namespace fxsleuth::app {
namespace {

using minifier::NodeSet;
using Phase = HuntController::Phase;

bool isPaused(const HuntController& hunt) {
    return hunt.phase() == Phase::Pausing || hunt.phase() == Phase::Paused;
}

/// Adds actions to the Hunt menu.
struct Builder {
    QAction* add(const Workbench::ActionSpec& spec, const std::function<void()>& act) const {
        return workbench.addAction(Workbench::Menu::Hunt, spec, act);
    }

    QAction* addForSelection(Workbench::ActionSpec spec,
                             const std::function<void(const NodeSet&)>& act) const {
        spec.actsOnSelection = true;
        spec.isEnabled = [*this, isEnabled = spec.isEnabled] { return hasSelectedNodes() && isEnabled(); };
        return add(spec, [*this, act] { act(selectedNodes()); });
    }

    void separate() const { workbench.menu(Workbench::Menu::Hunt).addSeparator(); }

    /// The names in a subgraph need not be the model's.
    bool hasSelectedNodes() const {
        const auto isNode = [this](const std::string& name) { return hunt.index().has(name); };
        return hunt.isReady() && !workbench.session().showsSubgraph() &&
               std::ranges::any_of(workbench.selection().selected(), isNode);
    }

    NodeSet selectedNodes() const { return hunt.index().find(workbench.selection().selected()); }

    bool isSelectionPinned() const {
        return !hunt.state().pinned.empty() && hasSelectedNodes() &&
               std::ranges::includes(hunt.state().pinned, selectedNodes());
    }

    Workbench& workbench;
    HuntController& hunt;
};

void addRunActions(HuntActions& actions, const Builder& menu) {
    HuntController& hunt = menu.hunt;
    actions.minify = menu.add({"minifyModel", "&Minify", {"Ctrl+M"}, [&hunt] { return hunt.canJudge(); }},
                              [&hunt] { hunt.minify(); });
    actions.pause = menu.add(
        {"pauseHunt", "P&ause", {}, [&hunt] { return hunt.isHunting() && hunt.phase() != Phase::Stopping; }},
        [&hunt] { hunt.setPaused(!isPaused(hunt)); });
    actions.cancel =
        menu.add({"cancelHunt",
                  "&Cancel",
                  {"Ctrl+."},
                  [&hunt] { return hunt.phase() != Phase::Idle && hunt.phase() != Phase::Stopping; }},
                 [&hunt] { hunt.cancel(); });
    actions.cancel->setToolTip("Stop, and keep the smallest failing subgraph so far (Ctrl+.)");
}

void addHandActions(HuntActions& actions, const Builder& menu) {
    HuntController& hunt = menu.hunt;
    const auto canJudge = [&hunt] { return hunt.canJudge(); };
    const auto isReady = [&hunt] { return hunt.isReady(); };
    actions.test = menu.addForSelection({"testSelection", "&Test the selection", {"Ctrl+T"}, canJudge},
                                        std::bind_front(&HuntController::test, &hunt));
    actions.test->setIconText("Test");
    actions.test->setToolTip("Cut out the selected nodes or module, and try them once (Ctrl+T)");
    actions.minifyWithin =
        menu.addForSelection({"minifyWithin", "Minify &within the selection", {"Ctrl+Shift+M"}, canJudge},
                             std::bind_front(&HuntController::minifyWithin, &hunt));
    actions.minifyWithin->setIconText("Minify within");
    actions.minifyWithin->setToolTip("Minify, starting from the selected nodes or module (Ctrl+Shift+M)");
    actions.pin = menu.addForSelection({"pin", "&Pin", {"Ctrl+P"}, isReady}, [menu](const NodeSet& nodes) {
        menu.hunt.setPinned(nodes, !menu.isSelectionPinned());
    });
    actions.pin->setToolTip("Every candidate keeps the pinned nodes (Ctrl+P)");
    actions.suspectOnly = menu.addForSelection({"suspectOnly", "&Suspect only the selection", {}, isReady},
                                               std::bind_front(&HuntController::suspectOnly, &hunt));
    actions.ruleOut = menu.addForSelection({"ruleOut", "Rule &out the selection", {}, isReady},
                                           std::bind_front(&HuntController::ruleOut, &hunt));
    actions.ruleOut->setIconText("Rule out");
    actions.ruleOut->setToolTip("Dim the selected nodes, and leave them out of the next hunt");
}

void addHistoryActions(HuntActions& actions, const Builder& menu) {
    HuntController& hunt = menu.hunt;
    actions.undo = menu.add(
        {"undo", "&Undo", {"Ctrl+Z"}, [&hunt] { return hunt.isReady() && hunt.history().canUndo(); }},
        [&hunt] { hunt.history().undo(); });
    actions.undo->setIconText("Undo");
    actions.redo = menu.add(
        {"redo", "&Redo", {"Ctrl+Shift+Z"}, [&hunt] { return hunt.isReady() && hunt.history().canRedo(); }},
        [&hunt] { hunt.history().redo(); });
    actions.redo->setIconText("Redo");
    actions.clearDimming = menu.add({"clearDimming",
                                     "Clear the &dimming",
                                     {},
                                     [&hunt] { return hunt.isReady() && hunt.state().suspects; }},
                                    [&hunt] { hunt.clearSuspects(); });
    actions.clearDimming->setToolTip("Make every node a suspect again");
    const auto hasAnything = [&hunt] {
        const HuntState& state = hunt.state();
        return hunt.isReady() &&
               (!hunt.trials().empty() || state.suspects || !state.pinned.empty() || state.result);
    };
    actions.startOver =
        menu.add({"startOver", "Start o&ver", {}, hasAnything}, [&hunt] { hunt.startOver(); });
    actions.startOver->setToolTip("Clear the trials, suspects, pins and culprits. It can be undone.");
}

void addResultActions(HuntActions& actions, const Builder& menu) {
    HuntController& hunt = menu.hunt;
    const auto hasResult = [&hunt] { return hunt.isReady() && hunt.state().result; };
    const auto canWrite = [&hunt, hasResult] { return hasResult() && !hunt.isWriting(); };
    actions.showCulprit =
        menu.add({"showSubgraph", "Show the sub&graph", {}, hasResult}, [&hunt] { hunt.showCulprit(); });
    actions.showCulprit->setToolTip("Open the culprit's subgraph in place of the model");
    actions.copyReport =
        menu.add({"copyReport", "Cop&y report", {}, canWrite}, [&hunt] { hunt.writeReport(); });
    actions.copyReport->setToolTip("Copy the culprit's report as Markdown, for an issue");
    actions.exportResult = menu.add({"exportRepro", "&Export repro…", {}, canWrite}, [menu] {
        menu.workbench.askForPath(
            {.kind = Workbench::PathRequest::Kind::Folder, .title = "Export the repro to a folder"},
            std::bind_front(&HuntController::exportResult, &menu.hunt));
    });
    actions.exportResult->setToolTip("Write each culprit's program, script and report into a folder");
}

} // namespace

HuntActions makeHuntActions(Workbench& workbench, HuntController& hunt) {
    const Builder menu{workbench, hunt};
    HuntActions actions;
    for (const auto add : {addRunActions, addHandActions, addHistoryActions, addResultActions}) {
        add(actions, menu);
        menu.separate();
    }
    const auto namePin = [pin = actions.pin, menu] {
        pin->setText(menu.isSelectionPinned() ? "Un&pin" : "&Pin");
    };
    const auto refresh = [actions, menu, namePin] {
        actions.pause->setText(isPaused(menu.hunt) ? "Resu&me" : "P&ause");
        namePin();
        actions.undo->setText(("&Undo " + menu.hunt.history().undoText()).trimmed());
        actions.redo->setText(("&Redo " + menu.hunt.history().redoText()).trimmed());
        for (QAction* action : {actions.undo, actions.redo})
            action->setToolTip(action->text().remove('&') + " (" + action->shortcut().toString() + ")");
        menu.workbench.refreshActions();
    };
    QObject::connect(&hunt, &HuntController::changed, &hunt, refresh);
    QObject::connect(&hunt.history(), &QUndoStack::indexChanged, &hunt, refresh);
    QObject::connect(&workbench.selection(), &viewers::SelectionModel::selectionChanged, &hunt, namePin);
    return actions;
}

} // namespace fxsleuth::app

#pragma once

#include "app/window/hunt/hunt_controller.h"
#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The Hunt menu. Buttons elsewhere trigger these, so each condition is written once.
struct HuntActions {
    QAction* minify = nullptr;
    QAction* pause = nullptr;
    QAction* cancel = nullptr;
    QAction* test = nullptr;
    QAction* minifyWithin = nullptr;
    QAction* pin = nullptr;
    QAction* suspectOnly = nullptr;
    QAction* ruleOut = nullptr;
    QAction* undo = nullptr;
    QAction* redo = nullptr;
    QAction* clearDimming = nullptr;
    QAction* startOver = nullptr;
    QAction* showCulprit = nullptr;
    QAction* copyReport = nullptr;
    QAction* exportResult = nullptr;
};

HuntActions makeHuntActions(Workbench& workbench, HuntController& hunt);

} // namespace fxsleuth::app

#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// What explains the window: the command line of each action, the list of shortcuts, and the version.
std::unique_ptr<Feature> makeHelpFeature(Workbench& workbench);

} // namespace fxsleuth::app

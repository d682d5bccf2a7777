#pragma once

namespace fxsleuth::app {

class Workbench;

/// Shows the command line of the latest action in the status bar, and of all actions in a panel.
void addCommandLog(Workbench& workbench);

} // namespace fxsleuth::app

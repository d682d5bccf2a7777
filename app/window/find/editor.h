#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// Asks for the editor's command and remembers it. `then` is called unless the user cancels.
void chooseEditor(Workbench& workbench, const std::function<void()>& then = {});

/// Uses the remembered command, or else $VISUAL, or else asks. The desktop is never left to choose, since
/// its program for a .py may be Python.
void openInEditor(Workbench& workbench, const fs::path& file, int line);

} // namespace fxsleuth::app

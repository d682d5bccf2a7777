#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The first screen, files and sessions, preferences, and setting converters up.
std::unique_ptr<Feature> makeDesktopFeature(Workbench& workbench);

/// Opens a model, an artifact or a session file, by what it holds. A session brings its own options.
void openFile(Workbench& workbench, const fs::path& file, const OpenOptions& options = {},
              const fs::path& artifact = {});

} // namespace fxsleuth::app

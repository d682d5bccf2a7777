#pragma once

#include "app/window/workbench.h"

namespace fxsleuth::app {

/// The first screen, files and sessions, preferences, and setting converters up.
std::unique_ptr<Feature> makeDesktopFeature(Workbench& workbench);

} // namespace fxsleuth::app

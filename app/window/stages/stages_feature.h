#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The two panes, with their stages, diffs and a second converter.
std::unique_ptr<Feature> makeStagesFeature(Workbench& workbench);

} // namespace fxsleuth::app

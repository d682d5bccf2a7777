#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The details of the selection, the module tree, search, tracing, source lines and history.
std::unique_ptr<Feature> makeFindFeature(Workbench& workbench);

} // namespace fxsleuth::app

#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The tensor inspector.
std::unique_ptr<Feature> makeTensorFeature(Workbench& workbench);

} // namespace fxsleuth::app

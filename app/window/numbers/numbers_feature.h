#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The error of each node, and the tensor inspector.
std::unique_ptr<Feature> makeNumbersFeature(Workbench& workbench);

} // namespace fxsleuth::app

#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The error of each node, as a heat map, a plot and a table.
std::unique_ptr<Feature> makeNumbersFeature(Workbench& workbench);

} // namespace fxsleuth::app

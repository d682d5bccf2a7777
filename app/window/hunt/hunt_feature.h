#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The minifier, run whole or by hand, with its trials and culprits.
std::unique_ptr<Feature> makeHuntFeature(Workbench& workbench);

} // namespace fxsleuth::app

#pragma once

#include "app/window/workbench.h"

namespace fxsleuth::app {

/// The minifier, run whole or by hand, with its trials and culprits.
std::unique_ptr<Feature> makeHuntFeature(Workbench& workbench);

} // namespace fxsleuth::app

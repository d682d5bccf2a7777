#pragma once

#include "app/window/workbench.h"

namespace fxsleuth::app {

/// The choice of converter, its verdict, and the artifact.
std::unique_ptr<Feature> makeConvertFeature(Workbench& workbench);

} // namespace fxsleuth::app

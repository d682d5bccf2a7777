#pragma once

#include "app/window/workbench/workbench.h"

namespace fxsleuth::app {

/// The choice of converter, its verdict, and the artifact.
std::unique_ptr<Feature> makeConvertFeature(Workbench& workbench);

} // namespace fxsleuth::app

#pragma once

#include "app/window/hunt/hunt_controller.h"
#include "app/window/workbench/feature.h"

/// A hunt's part of a session file.
namespace fxsleuth::app {

Feature::Saver huntSaver(HuntController& hunt);
Feature::Loader huntLoader(HuntController& hunt);

} // namespace fxsleuth::app

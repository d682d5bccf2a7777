#include "app/window/hunt/hunt_feature.h"

namespace fxsleuth::app {

std::unique_ptr<Feature> makeHuntFeature(Workbench&) {
    return std::make_unique<Feature>("hunt");
}

} // namespace fxsleuth::app

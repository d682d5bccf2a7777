#include "app/window/numbers/numbers_feature.h"

namespace fxsleuth::app {

std::unique_ptr<Feature> makeNumbersFeature(Workbench&) {
    return std::make_unique<Feature>("numbers");
}

} // namespace fxsleuth::app

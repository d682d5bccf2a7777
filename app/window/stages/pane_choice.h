#pragma once

#include "viewers/stages/stage_pane.h"

#include <nlohmann/json_fwd.hpp>

namespace fxsleuth::app {

/// What a pane shows.
struct PaneSource {
    bool isModel = false;
    /// Empty for whichever the session has.
    std::string converter;

    bool operator==(const PaneSource&) const = default;
};

struct PaneChoice {
    PaneSource source;
    viewers::PaneLook look;
};

nlohmann::json encodeChoice(const PaneChoice& choice);
/// A converter that is not one of ours, such as a pipeline file, becomes the session's. Throws for bad data.
PaneChoice decodeChoice(const nlohmann::json& json);

} // namespace fxsleuth::app

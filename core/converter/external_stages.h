#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Gives the stage the graph that a Python worker's message names, as JSON or as an artifact, with its
/// origins and a note on those that are inferred or missing. Throws Error.
void readExternalStage(const Json& message, Stage& stage);

} // namespace fxsleuth

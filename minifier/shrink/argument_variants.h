#pragma once

#include "minifier/shrink/variants.h"

namespace fxsleuth::minifier {

/// One for each argument that asks its operator for something special. Those of blamed nodes come first.
std::vector<Variation> varyArguments(Lab& lab);

} // namespace fxsleuth::minifier

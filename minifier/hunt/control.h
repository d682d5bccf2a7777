#pragma once

#include "minifier/hunt/pursuit.h"

namespace fxsleuth::minifier {

/// Whether a trivial program that has nothing to do with the model fails in the same way. Then the failure
/// lies in the judge, and any "culprit" is only where the search ran out of nodes.
bool failsOnAnything(Pursuit& pursuit);

} // namespace fxsleuth::minifier

#pragma once

#include "core/graph/program.h"

namespace fxsleuth {

/// Makes up flat user inputs, the same each time, that the program is likely to accept: masks hide nothing,
/// and indices stay in range. Throws Error, with the reason, where it cannot.
std::vector<Datum> makeSeededInputs(const Program& program);

} // namespace fxsleuth

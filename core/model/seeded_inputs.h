#pragma once

#include "core/graph/program.h"

namespace fxsleuth {

/// Makes up flat user inputs, the same each time, that the program is likely to accept: masks hide nothing,
/// and indices stay in range. Throws Error, with the reason, where it cannot.
std::vector<Datum> makeSeededInputs(const Program& program);

/// Other inputs in the manner of the program's example inputs, which it must have. Real numbers are drawn
/// from the example's own, and token ids from their table's range; masks and other integers stay as they are.
/// Each symbol takes the given value. Throws Error, with the reason, where it cannot.
std::vector<Datum> makeSimilarInputs(const Program& program, uint64_t seed,
                                     const std::map<std::string, int64_t>& symbols);

} // namespace fxsleuth

#pragma once

#include "core/graph/program.h"

namespace fxsleuth {

/// The value of each symbol that the sizes of these flat user inputs determine.
/// Throws Error if the sizes contradict each other or lie outside a symbol's range.
std::map<std::string, int64_t> solveSymbols(const Program& program, const std::vector<Datum>& inputs);

/// For a size that is not recorded, or depends on data. Sizes 0 and 1 are traced as special cases.
inline constexpr int64_t kTypicalSize = 4;

/// The value in the symbol's range that is nearest to kTypicalSize.
int64_t typicalValueOf(const Program& program, const std::string& symbol);

/// "2 <= s0 <= 64".
std::string formatRange(const std::string& symbol, const SymbolRange& range);

} // namespace fxsleuth

#pragma once

#include "core/graph/program.h"

namespace fxsleuth {

/// The value of each symbol that the sizes of these flat user inputs determine.
/// Throws Error if the sizes contradict each other or lie outside a symbol's range.
std::map<std::string, int64_t> solveSymbols(const Program& program, const std::vector<Datum>& inputs);

/// "2 <= s0 <= 64".
std::string formatRange(const std::string& symbol, const SymbolRange& range);

} // namespace fxsleuth

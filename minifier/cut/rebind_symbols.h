#pragma once

#include "core/graph/name_pool.h"
#include "minifier/cut/symbolic_sizes.h"

namespace fxsleuth::minifier {

/// Takes a candidate that is typed in the whole program's symbols and still reads the numbers of dropped
/// nodes, and makes it stand alone. Symbols stay as far as its inputs can bind them, and one that depends on
/// data stays with the node that brings it in, because converters fail on exactly these. The sizes of the
/// `pinned` values are fixed. Throws CutError.
void rebindSymbols(Program& candidate, const SymbolicSizes& sizes, const std::vector<std::string>& pinned,
                   NamePool& names);

} // namespace fxsleuth::minifier

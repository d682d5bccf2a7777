#pragma once

#include "core/builtin/passes/peephole.h"

/// What `simplify` looks for among primitives.
namespace fxsleuth::builtin {

std::vector<Pattern> arithmeticPatterns();
std::vector<Pattern> attentionPatterns();
std::vector<Pattern> movementPatterns();

/// Replaces a permutation of a permutation by one, or by none.
std::optional<Value> mergePermutations(const Call& call);

} // namespace fxsleuth::builtin

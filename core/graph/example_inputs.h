#pragma once

#include "core/graph/program.h"

namespace fxsleuth {

/// Why the datum cannot be a value of that type, as the end of a sentence: "is f32[3], not f32[4]".
/// A symbolic size accepts any size.
std::optional<std::string> findTypeMismatch(const ValueType& type, const Datum& datum);

/// Throws Error, naming the first input that is wrong, unless these can be the program's flat user inputs.
void requireMatchingInputs(const Program& program, const std::vector<Datum>& inputs);

} // namespace fxsleuth

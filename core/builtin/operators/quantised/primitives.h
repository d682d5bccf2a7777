#pragma once

#include "core/builtin/builder.h"

namespace fxsleuth::builtin::aten {

/// Whether the file will hold it: a constant, or quantised integers that are only dequantised, permuted and
/// reshaped. A layer should keep such a weight as an operand, or it cannot become an int8 kernel.
bool isStored(const Value& x);

} // namespace fxsleuth::builtin::aten

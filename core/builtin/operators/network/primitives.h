#pragma once

#include "core/builtin/builder.h"

namespace fxsleuth::builtin::aten {

/// A vector with one value for each channel, shaped to broadcast against x.
Value alongChannels(const Value& vector, const Value& x);

/// Normalises over the axes of `weight`, which are the last ones.
Value layerNorm(const Value& x, const Value& weight, const Value& bias, const Argument& epsilon);

} // namespace fxsleuth::builtin::aten

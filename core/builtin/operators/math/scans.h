#pragma once

#include "core/builtin/operators/math/primitives.h"

namespace fxsleuth::builtin::math {

/// For each element, the position of the latest flag that is set at or before it; 0 if there is none.
Value latestFlagged(const Value& flags, int64_t axis);

} // namespace fxsleuth::builtin::math

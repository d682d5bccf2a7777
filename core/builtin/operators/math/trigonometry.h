#pragma once

#include "core/builtin/operators/math/primitives.h"

namespace fxsleuth::builtin::math {

Value arcCosine(const Value& x);
Value areaCosine(const Value& x);
/// sin(x) / x.
Value sineRatio(const Value& x);

} // namespace fxsleuth::builtin::math

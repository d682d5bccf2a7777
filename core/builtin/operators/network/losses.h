#pragma once

#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// Numbered as in torch.
enum class Reduction { None, Mean, Sum };

Reduction reductionOf(const Call& call);
/// Keeps, averages or adds up the losses, as the call asks.
Value reduceLosses(const Call& call, const Value& losses);
Value sumOfAll(const Value& x);

} // namespace fxsleuth::builtin

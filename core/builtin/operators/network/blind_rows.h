#pragma once

#include "core/builtin/builder.h"

namespace fxsleuth::builtin::aten {

/// For an attention mask that may hide every key from a query. Torch gives zeros there, and softmax NaN.
struct BlindRows {
    /// The mask, with zeros in such rows.
    Value bias;
    /// 0 for such a row, and otherwise 1.
    Value seesAny;
};

/// `bias` is added to the scores. Empty if it is known to have no such row.
std::optional<BlindRows> findBlindRows(const Value& bias);

} // namespace fxsleuth::builtin::aten

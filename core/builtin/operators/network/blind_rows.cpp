#include "core/builtin/operators/network/blind_rows.h"

#include "core/builtin/aten.h"
#include "core/builtin/operators/network/windows.h"

#include <cmath>

namespace fxsleuth::builtin::aten {

std::optional<BlindRows> findBlindRows(const Value& bias) {
    const Value isSeen = cast(compare("ne", reshape(bias, padToRank(bias.shape, 1)), -INFINITY), bias.dtype);
    const Value seesAny = reduce("amax.default", isSeen, {isSeen.axis(-1)}, true);
    if (isAll(seesAny, 1))
        return std::nullopt;
    return BlindRows{where(seesAny, bias, 0), seesAny};
}

} // namespace fxsleuth::builtin::aten

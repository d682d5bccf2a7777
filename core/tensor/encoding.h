#pragma once

#include "core/tensor/dtype.h"

#include <functional>
#include <vector>

namespace fxsleuth {

/// Where a number goes that lies between two floats of 16 bits or fewer. Wider floats take the nearest, and
/// integers drop the fraction.
enum class Rounding { Nearest, Up };

/// The storage of `count` elements: the reverse of Tensor::toDoubles. It asks for each number once, in order,
/// and a complex element takes two.
std::vector<std::byte> encodeElements(DType dtype, int64_t count, Rounding rounding,
                                      const std::function<double(int64_t position)>& numberAt);

} // namespace fxsleuth

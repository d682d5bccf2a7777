#pragma once

#include "core/tensor/tensor.h"

namespace fxsleuth::minifier {

/// Seeded values in the same view, which tell only the tensor's statistics to about one digit. Signs, ranges
/// and the shares of zeros and infinities stay, so that variances, scales and masks remain valid. Indices
/// stay in range, and sorted or distinct if they were.
Tensor synthesise(const Tensor& tensor, bool holdsIndices, uint64_t seed);

} // namespace fxsleuth::minifier

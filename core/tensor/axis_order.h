#pragma once

#include "core/tensor/tensor.h"

#include <algorithm>
#include <numeric>

namespace fxsleuth {

/// From the innermost axis to the outermost.
inline std::vector<size_t> axesByStride(const Shape& strides) {
    std::vector<size_t> axes(strides.size());
    std::iota(axes.rbegin(), axes.rend(), 0);
    std::ranges::stable_sort(axes, {}, [&](size_t axis) { return strides[axis]; });
    return axes;
}

} // namespace fxsleuth

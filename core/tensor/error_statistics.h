#pragma once

#include "core/tensor/tensor.h"

namespace fxsleuth {

/// How far one tensor is from another. The errors leave out elements that are not finite on both sides, and
/// those that are a mask's huge value on both.
struct ErrorStatistics {
    double largestAbsolute = 0;
    /// Over the elements that are expected not to be zero.
    double largestRelative = 0;
    /// The energy of the error over that of the expected values. Infinite for an error in a tensor of zeros.
    double noiseRatio = 0;
    double cosine = 1;
    int64_t nans = 0;
    int64_t infinities = 0;
    int64_t expectedNans = 0;
    int64_t expectedInfinities = 0;

    /// The signal-to-quantisation-noise ratio in decibels; infinite if there is no error.
    double sqnr() const;
};

/// Empty if the shapes differ.
std::optional<ErrorStatistics> measureError(const Tensor& expected, const Tensor& actual);

} // namespace fxsleuth

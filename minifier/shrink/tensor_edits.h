#pragma once

#include "core/tensor/tensor.h"

/// New tensors from old ones. None of these holds more than its result in memory.
namespace fxsleuth::minifier {

/// Which elements stay when an axis gets shorter.
enum class Sampling {
    /// Evenly from the first to the last, which keeps the pattern of a mask or of padding.
    Spread,
    /// Those around the largest magnitude, which is what overflows.
    Extreme,
};

/// Some of its elements, with the same order of axes in memory, and gaps and broadcasts where it has them.
Tensor resampled(const Tensor& tensor, const Shape& shape, Sampling sampling);

/// All of its elements, or for a large tensor tens of thousands from all over it.
std::vector<double> sampleValues(const Tensor& tensor);

/// The same view of a new storage, with `values` in row-major order, repeated as needed and rounded to the
/// dtype. A complex element takes two.
Tensor withValues(const Tensor& like, const std::vector<double>& values);
/// The same view and values in another real type.
Tensor converted(const Tensor& tensor, DType dtype);
/// The same view and elements, with zeros in the rest of the storage.
Tensor withoutHiddenValues(const Tensor& tensor);

bool haveSameElements(const Tensor& a, const Tensor& b);

double roundToDigits(double value, int digits);

} // namespace fxsleuth::minifier

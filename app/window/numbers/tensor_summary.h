#pragma once

#include "core/tensor/error_statistics.h"

#include <functional>
#include <limits>

namespace fxsleuth::app {

/// The reference's value of a tensor, and the converter's where it is known.
struct TensorPair {
    Tensor reference;
    std::optional<Tensor> converted;

    /// Whether each element has a counterpart.
    bool isComparable() const {
        return converted && converted->shape() == reference.shape() &&
               isComplex(converted->dtype()) == isComplex(reference.dtype());
    }
    /// Whether both view the same memory in the same way. It reads no element.
    bool isSameAs(const TensorPair& other) const;
};

/// A complex element counts as two numbers.
struct ValueStatistics {
    static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

    // Of the finite numbers.
    double min = kNone;
    double max = kNone;
    double mean = kNone;
    double deviation = kNone;

    int64_t count = 0;
    int64_t zeros = 0;
    int64_t nans = 0;
    int64_t infinities = 0;
    /// How many fall into each bin.
    std::vector<int64_t> histogram;
};

struct TensorSummary {
    ValueStatistics reference;
    std::optional<ValueStatistics> converted;
    /// What the bins of both histograms span together. A mask's huge values lie outside, unless all are such.
    double low = 0;
    double high = 0;
    /// The largest magnitude among what the histograms hold.
    double scale = 0;
    /// Only if the two are comparable.
    std::optional<ErrorStatistics> error;
    /// The element that differs most, or with nothing to compare the largest; NaN comes first. Empty if there
    /// is none.
    std::optional<Shape> worst;
};

/// Zero where both sides are NaN, the same infinity, or the huge negative value of a mask.
double differenceOf(double reference, double converted);

/// Reads the tensors piece by piece. `onProgress` gets the share done, and may throw to end the work.
TensorSummary summarise(const TensorPair& pair, const std::function<void(double)>& onProgress);

} // namespace fxsleuth::app

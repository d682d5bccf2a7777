#pragma once

#include "core/tensor/compare.h"

/// Differences beyond the tolerance that a correct converter makes too.
namespace fxsleuth {

/// The grid of a quantised value: a real number is (integer - zeroPoint) * scale.
struct Quantisation {
    /// Empty for integers whose scale varies by channel, or is chosen as the model runs.
    std::optional<double> scale;
    double zeroPoint = 0;
};

/// Runtimes hand a quantised output back as the real numbers that it stands for. This gives the integers
/// again if those are expected, and otherwise `actual` itself.
Tensor restoreIntegers(const Tensor& expected, const Tensor& actual, const Quantisation& quantisation);

/// What a float's rounding may add to a whole number of steps.
inline constexpr double kStepSlack = 0.02;
/// Kernels that break exact ties another way move up to a quarter of the elements. A wrong scale moves most.
inline constexpr double kLargestMovedShare = 1.0 / 3;
/// So many more may move, times the root of their number. That matters in a small tensor.
inline constexpr double kMovedByChance = 0.75;

/// As compare, but under the default tolerance a minority of the elements may be one step off.
Comparison compareQuantised(const Tensor& expected, const Tensor& actual, const Quantisation& quantisation,
                            const Tolerance& tolerance);

/// Whether `actual` is about as near to `precise`, the result in float64, as `expected` is.
bool isRoundingNoise(const Tensor& expected, const Tensor& precise, const Tensor& actual,
                     const Tolerance& tolerance);

/// Whether `actual` is about as near to `expected` as `dithered` is, a run in which values round to other
/// steps, and has no gain of its own.
bool isQuantisationNoise(const Tensor& expected, const Tensor& dithered, const Tensor& actual);

/// Turns a difference into a match that says why it is one.
void excuse(Comparison& comparison, Excuse reason);

} // namespace fxsleuth

#pragma once

#include "core/tensor/tensor.h"

namespace fxsleuth {

/// Attention masks hold the lowest float in place of minus infinity; they say nothing about a tensor's scale.
inline constexpr double kMaskMagnitude = 1e30;

/// An element matches if |actual - expected| <= atol + rtol * |expected|. Integers and booleans must be
/// equal.
struct Tolerance {
    /// By default it follows the dtype and the precision that the converter was asked for.
    std::optional<double> rtol;
    /// By default rtol times the largest expected magnitude, because rounding error follows a tensor's scale.
    std::optional<double> atol;
    /// The narrowest type that the user allowed the converter to round to.
    DType precision = DType::Float32;

    /// Only then is there an allowance for rounding noise and for quantisation.
    bool isDefault() const { return !rtol && !atol; }
};

enum class Difference { None, Shape, NonFinite, Discrete, Magnitude };

/// Why a difference beyond the tolerance is not the converter's fault.
enum class Excuse { None, Quantisation, Rounding, Tie, Randomness };

struct Comparison {
    Difference difference = Difference::None;
    Excuse excuse = Excuse::None; ///< With one, the difference is None.
    double largestError = 0;      ///< Over the elements that are finite on both sides.
    double largestExpected = 0;   ///< The largest finite expected magnitude.
    int64_t wrongElements = 0;
    int64_t elements = 0;
    std::string description; ///< One line, whether or not they match.
};

std::string_view nameOf(Difference difference);

std::string_view nameOf(Excuse excuse);

/// The tolerance that `compare` applies to real numbers, with both its rtol and its atol filled in.
Tolerance resolve(const Tolerance& tolerance, const Tensor& expected);

Comparison compare(const Tensor& expected, const Tensor& actual, const Tolerance& tolerance);

} // namespace fxsleuth

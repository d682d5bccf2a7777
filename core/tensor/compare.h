#pragma once

#include "core/tensor/tensor.h"

namespace fxsleuth {

/// An element matches if |actual - expected| <= atol + rtol * |expected|. Integers and booleans must be
/// equal.
struct Tolerance {
    /// By default it follows the dtype and the precision that the converter was asked for.
    std::optional<double> rtol;
    /// By default rtol times the largest expected magnitude, because rounding error follows a tensor's scale.
    std::optional<double> atol;
    /// The narrowest type that the user allowed the converter to round to.
    DType precision = DType::Float32;
};

enum class Difference { None, Shape, NonFinite, Discrete, Magnitude };

struct Comparison {
    Difference difference = Difference::None;
    double largestError = 0;    ///< Over the elements that are finite on both sides.
    double largestExpected = 0; ///< The largest finite expected magnitude.
    int64_t wrongElements = 0;
    int64_t elements = 0;
    std::string description; ///< One line, whether or not they match.
};

std::string_view nameOf(Difference difference);

Comparison compare(const Tensor& expected, const Tensor& actual, const Tolerance& tolerance);

} // namespace fxsleuth

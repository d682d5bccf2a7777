#include "core/tensor/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fxsleuth {
namespace {

// What is left when float32 values near one cancel.
constexpr double kSmallestAtol = 1e-7;

double defaultRtol(DType dtype) {
    const size_t realSize = sizeOf(dtype) / (isComplex(dtype) ? 2 : 1);
    // Two steps. What deep models gather beyond that is judged against a reference that rounds likewise.
    if (dtype == DType::Int8)
        return 2.0 / INT8_MAX;
    if (realSize == 1)
        return 0.125;
    if (realSize == 2)
        return dtype == DType::BFloat16 ? 4e-2 : 1e-2;
    return 1e-4;
}

Comparison compareDiscrete(const std::vector<int64_t>& expected, const std::vector<int64_t>& actual) {
    Comparison result{.elements = std::ssize(expected)};
    for (size_t i = 0; i < expected.size(); ++i) {
        const auto wanted = static_cast<double>(expected[i]);
        result.wrongElements += expected[i] != actual[i] ? 1 : 0;
        result.largestError =
            std::max(result.largestError, std::abs(static_cast<double>(actual[i]) - wanted));
        result.largestExpected = std::max(result.largestExpected, std::abs(wanted));
    }
    result.difference = result.wrongElements > 0 ? Difference::Discrete : Difference::None;
    result.description = result.wrongElements > 0
                             ? fmt::format("{} of {} elements differ", result.wrongElements, result.elements)
                             : "equal";
    return result;
}

double scaleOf(const std::vector<double>& values) {
    double largest = 0;
    for (const double value : values) {
        if (std::abs(value) < kMaskMagnitude)
            largest = std::max(largest, std::abs(value));
    }
    return largest;
}

Tolerance resolve(Tolerance tolerance, DType dtype, double scale) {
    const double dtypeRtol = isDiscrete(dtype) ? 0 : defaultRtol(dtype);
    tolerance.rtol = tolerance.rtol.value_or(std::max(dtypeRtol, defaultRtol(tolerance.precision)));
    tolerance.atol = tolerance.atol.value_or(std::max(*tolerance.rtol * scale, kSmallestAtol));
    return tolerance;
}

Comparison compareReal(const std::vector<double>& expected, const std::vector<double>& actual, DType dtype,
                       const Tolerance& given) {
    Comparison result{.largestExpected = scaleOf(expected), .elements = std::ssize(expected)};
    const Tolerance tolerance = resolve(given, dtype, result.largestExpected);
    const double rtol = *tolerance.rtol;
    const double atol = *tolerance.atol;
    int64_t nonFinite = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
        if (std::isfinite(expected[i]) && std::isfinite(actual[i])) {
            const double error = std::abs(actual[i] - expected[i]);
            result.largestError = std::max(result.largestError, error);
            result.wrongElements += error > atol + rtol * std::abs(expected[i]) ? 1 : 0;
        } else if (expected[i] != actual[i] && !(std::isnan(expected[i]) && std::isnan(actual[i]))) {
            ++nonFinite;
        }
    }
    result.wrongElements += nonFinite;
    const std::string errors = fmt::format("largest error {:.3g}, largest expected value {:.3g}",
                                           result.largestError, result.largestExpected);
    if (nonFinite > 0) {
        result.difference = Difference::NonFinite;
        result.description =
            fmt::format("{} of {} elements are NaN or infinite on one side only", nonFinite, result.elements);
    } else if (result.wrongElements > 0) {
        result.difference = Difference::Magnitude;
        result.description = fmt::format("{} of {} elements are out of tolerance; {}", result.wrongElements,
                                         result.elements, errors);
    } else {
        result.description = errors;
    }
    return result;
}

} // namespace

std::string_view nameOf(Difference difference) {
    switch (difference) {
    case Difference::None: return "none";
    case Difference::Shape: return "shape";
    case Difference::NonFinite: return "non-finite";
    case Difference::Discrete: return "discrete";
    case Difference::Magnitude: return "magnitude";
    }
    return {};
}

std::string_view nameOf(Excuse excuse) {
    switch (excuse) {
    case Excuse::None: return "none";
    case Excuse::Quantisation: return "quantisation";
    case Excuse::Rounding: return "rounding";
    case Excuse::Tie: return "tie";
    case Excuse::Randomness: return "randomness";
    }
    return {};
}

Tolerance resolve(const Tolerance& tolerance, const Tensor& expected) {
    return resolve(tolerance, expected.dtype(), scaleOf(expected.toDoubles()));
}

Comparison compare(const Tensor& expected, const Tensor& actual, const Tolerance& tolerance) {
    if (expected.shape() != actual.shape() || isComplex(expected.dtype()) != isComplex(actual.dtype())) {
        return {.difference = Difference::Shape,
                .elements = expected.count(),
                .description = fmt::format("expected {} {}, got {} {}", nameOf(expected.dtype()),
                                           formatShape(expected.shape()), nameOf(actual.dtype()),
                                           formatShape(actual.shape()))};
    }
    if (isDiscrete(expected.dtype()) && isDiscrete(actual.dtype()))
        return compareDiscrete(expected.toInts(), actual.toInts());
    return compareReal(expected.toDoubles(), actual.toDoubles(), expected.dtype(), tolerance);
}

} // namespace fxsleuth

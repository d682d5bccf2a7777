#include "core/tensor/allowances.h"

#include "core/tensor/error_statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fxsleuth {
namespace {

/// Another order of summation gives other noise, and often more than PyTorch's blocked sums do.
constexpr double kNoiseFactor = 8;

/// The elements that are not zero on both sides. After a ReLU, the others say nothing of the scale.
double countLiving(const Tensor& expected, const Tensor& actual, double zero) {
    const std::vector<double> wanted = expected.toDoubles();
    const std::vector<double> got = actual.toDoubles();
    double count = 0;
    for (size_t i = 0; i < wanted.size(); ++i)
        count += wanted[i] != zero || got[i] != zero ? 1 : 0;
    return count;
}

/// The factor by which `expected` comes nearest to `actual`.
double gainOf(const Tensor& expected, const Tensor& actual) {
    const std::vector<double> wanted = expected.toDoubles();
    const std::vector<double> got = actual.toDoubles();
    double product = 0;
    double energy = 0;
    for (size_t i = 0; i < wanted.size(); ++i) {
        if (std::abs(wanted[i]) < kMaskMagnitude) {
            product += wanted[i] * got[i];
            energy += wanted[i] * wanted[i];
        }
    }
    return energy > 0 ? product / energy : 1;
}

bool isSameValue(double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b));
}

bool takesEitherSide(const std::vector<int64_t>& expected, const std::vector<int64_t>& precise,
                     const std::vector<int64_t>& actual) {
    for (size_t i = 0; i < actual.size(); ++i) {
        if (actual[i] != expected[i] && actual[i] != precise[i])
            return false;
    }
    return true;
}

std::string_view explain(Excuse reason) {
    switch (reason) {
    case Excuse::Quantisation: return "rounding to a neighbouring step of the quantisation";
    case Excuse::Rounding: return "rounding noise, since the reference is about as far from a run in float64";
    case Excuse::Tie: return "a tie that was broken the other way";
    case Excuse::Randomness: return "the work of a random operator";
    case Excuse::None: break;
    }
    return {};
}

} // namespace

Tensor restoreIntegers(const Tensor& expected, const Tensor& actual, const Quantisation& quantisation) {
    if (!isDiscrete(expected.dtype()) || !isFloating(actual.dtype()) || !quantisation.scale)
        return actual;
    std::vector<double> steps = actual.toDoubles();
    for (double& value : steps)
        value = value / *quantisation.scale + quantisation.zeroPoint;
    const auto isWhole = [](double value) {
        return std::abs(value) <= INT32_MAX && std::abs(value - std::round(value)) <= kStepSlack;
    };
    if (!std::ranges::all_of(steps, isWhole))
        return Tensor::of(actual.shape(), std::move(steps));
    std::vector<int64_t> integers(steps.size());
    std::ranges::transform(steps, integers.begin(), [](double value) { return std::llround(value); });
    return Tensor::of(actual.shape(), std::move(integers));
}

Comparison compareQuantised(const Tensor& expected, const Tensor& actual, const Quantisation& quantisation,
                            const Tolerance& tolerance) {
    const Tensor restored = restoreIntegers(expected, actual, quantisation);
    Comparison result = compare(expected, restored, tolerance);
    const bool areIntegers = isDiscrete(expected.dtype());
    if (areIntegers && result.difference == Difference::Magnitude)
        result.difference = Difference::Discrete;
    if (!tolerance.isDefault() ||
        (result.difference != Difference::Discrete && result.difference != Difference::Magnitude))
        return result;
    const double step = areIntegers ? 1 : quantisation.scale.value_or(0);
    const double living = countLiving(expected, restored, areIntegers ? quantisation.zeroPoint : 0);
    const double mayMove = kLargestMovedShare * living + kMovedByChance * std::sqrt(living);
    if (result.largestError <= step * (1 + kStepSlack) &&
        static_cast<double>(result.wrongElements) <= mayMove)
        excuse(result, Excuse::Quantisation);
    return result;
}

bool isRoundingNoise(const Tensor& expected, const Tensor& precise, const Tensor& actual,
                     const Tolerance& tolerance) {
    const auto fits = [&](const Tensor& other) {
        return other.shape() == expected.shape() && isComplex(other.dtype()) == isComplex(expected.dtype()) &&
               isDiscrete(other.dtype()) == isDiscrete(expected.dtype());
    };
    if (!fits(precise) || !fits(actual))
        return false;
    if (isDiscrete(expected.dtype()))
        return takesEitherSide(expected.toInts(), precise.toInts(), actual.toInts());

    const Tolerance bounds = resolve(tolerance, expected);
    const std::vector<double> wanted = expected.toDoubles();
    const std::vector<double> exact = precise.toDoubles();
    const std::vector<double> got = actual.toDoubles();
    double largestNoise = 0;
    double largestExcess = 0;
    double noisy = 0;
    double wrong = 0;
    for (size_t i = 0; i < wanted.size(); ++i) {
        const auto allowedAt = [&](double value) { return *bounds.atol + *bounds.rtol * std::abs(value); };
        const auto matches = [&](double value) {
            return isSameValue(got[i], value) ||
                   (std::isfinite(value) && std::abs(got[i] - value) <= allowedAt(value));
        };
        if (std::abs(wanted[i]) < kMaskMagnitude && std::abs(exact[i]) < kMaskMagnitude) {
            const double noise = std::abs(wanted[i] - exact[i]);
            largestNoise = std::max(largestNoise, noise);
            noisy += noise * kNoiseFactor > allowedAt(exact[i]) ? 1 : 0;
        }
        if (matches(wanted[i]) || matches(exact[i]))
            continue;
        if (!std::isfinite(got[i]) || !std::isfinite(exact[i]))
            return false;
        largestExcess = std::max(largestExcess, std::abs(got[i] - exact[i]) - allowedAt(exact[i]));
        ++wrong;
    }
    // One ill-conditioned element must not excuse all the others.
    return largestExcess <= kNoiseFactor * largestNoise && wrong <= kNoiseFactor * noisy;
}

bool isQuantisationNoise(const Tensor& expected, const Tensor& dithered, const Tensor& actual) {
    const auto noise = measureError(expected, dithered);
    const auto error = measureError(expected, actual);
    if (!noise || !error || error->nans != error->expectedNans ||
        error->infinities != error->expectedInfinities)
        return false;
    // In a small tensor, two samples of the same noise differ by more.
    const double chance = 4 / std::sqrt(static_cast<double>(expected.count()));
    const double level = std::sqrt(noise->noiseRatio);
    return std::sqrt(error->noiseRatio) <= (1.5 + chance) * level &&
           error->largestAbsolute <= (3 + chance) * noise->largestAbsolute &&
           std::abs(gainOf(expected, actual) - 1) <= (0.5 + chance) * level;
}

void excuse(Comparison& comparison, Excuse reason) {
    comparison.difference = Difference::None;
    comparison.excuse = reason;
    comparison.description += fmt::format("; excused as {}", explain(reason));
}

} // namespace fxsleuth

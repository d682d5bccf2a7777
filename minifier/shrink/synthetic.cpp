#include "minifier/shrink/synthetic.h"

#include "core/tensor/compare.h"
#include "minifier/shrink/tensor_edits.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <set>

namespace fxsleuth::minifier {
namespace {

/// A larger tensor repeats its values. A prime, so that they do not repeat along an axis.
constexpr int64_t kMaxDraws = 262139;

using Values = std::vector<double>;

/// Written out, since the standard's distributions differ between libraries.
class Random {
public:
    explicit Random(uint64_t seed) : m_engine(seed) {}

    /// Above 0 and below 1.
    double uniform() { return (static_cast<double>(m_engine() >> 12) + 0.5) * 0x1p-52; }
    size_t below(size_t bound) { return m_engine() % bound; }
    double normal() {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

private:
    std::mt19937_64 m_engine;
};

/// Such a value says what an element is for, and not what the model has learnt.
bool isMarker(double value) {
    return value == 0 || !(std::abs(value) < kMaskMagnitude);
}

class RealDistribution {
public:
    explicit RealDistribution(const Values& values) {
        const auto count = static_cast<double>(values.size());
        const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
        double variance = 0;
        for (const double value : values)
            variance += (value - mean) * (value - mean) / count;
        m_mean = roundToDigits(mean, 1);
        m_deviation = roundToDigits(std::max(std::sqrt(variance), std::abs(mean) / 8), 1);
        const auto [lowest, highest] = std::ranges::minmax(values);
        // Wide enough that a lone value cannot be read off, without passing 1 or changing sign.
        m_low = roundToDigits(lowest > 0 ? lowest / 2 : lowest, 1);
        m_high = roundToDigits(highest < 0 ? highest / 2 : highest, 1);
    }

    double draw(Random& random) const {
        const double value = m_mean + m_deviation * random.normal();
        return value > m_low && value < m_high ? value : m_low + (m_high - m_low) * random.uniform();
    }

private:
    double m_mean;
    double m_deviation;
    double m_low;
    double m_high;
};

Values drawReals(const Values& sample, size_t count, Random& random) {
    Values ordinary = sample;
    std::erase_if(ordinary, isMarker);
    const bool areOnes = std::ranges::all_of(ordinary, [](double value) { return value == 1; });
    const RealDistribution distribution(areOnes ? Values{1} : ordinary);
    Values values(count);
    for (double& value : values) {
        value = sample[random.below(sample.size())];
        if (!areOnes && !isMarker(value))
            value = distribution.draw(random);
    }
    return values;
}

Values drawIntegers(const Values& sample, size_t count, bool holdsIndices, Random& random) {
    auto [low, high] = std::ranges::minmax(sample);
    Values values(count);
    if (low >= 0 && high <= 1) {
        std::ranges::generate(values, [&] { return sample[random.below(sample.size())]; });
        return values;
    }
    low = std::min(low, holdsIndices || low <= 0 ? 0.0 : 1.0);
    high = std::max(high, -1.0);
    const bool isDistinct =
        holdsIndices && count == sample.size() && std::set(sample.begin(), sample.end()).size() == count;
    if (isDistinct) {
        std::iota(values.begin(), values.end(), low);
        for (size_t i = count; i > 1; --i)
            std::swap(values[i - 1], values[random.below(i)]);
    } else {
        std::ranges::generate(values, [&] { return std::floor(low + (high - low + 1) * random.uniform()); });
    }
    if (std::ranges::is_sorted(sample))
        std::ranges::sort(values);
    return values;
}

} // namespace

Tensor synthesise(const Tensor& tensor, bool holdsIndices, uint64_t seed) {
    const Values sample = sampleValues(tensor);
    if (sample.empty())
        return withoutHiddenValues(tensor);
    Random random(seed);
    const size_t count = std::min(tensor.count(), kMaxDraws) * (isComplex(tensor.dtype()) ? 2 : 1);
    return withValues(tensor, isDiscrete(tensor.dtype()) ? drawIntegers(sample, count, holdsIndices, random)
                                                         : drawReals(sample, count, random));
}

} // namespace fxsleuth::minifier

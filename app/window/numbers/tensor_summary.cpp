#include "app/window/numbers/tensor_summary.h"

#include "core/tensor/compare.h"
#include "core/tensor/pieces.h"

#include <cmath>

namespace fxsleuth::app {
namespace {

constexpr size_t kBins = 64;
/// Up to this many, each integer has a bin of its own; otherwise some bins would hold more of them than
/// others.
constexpr double kMostWholeBins = 256;

struct Range {
    double low = INFINITY;
    double high = -INFINITY;

    void include(double value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    bool isEmpty() const { return low > high; }
};

class Summariser {
public:
    Summariser(const TensorPair& pair, const std::function<void(double)>& onProgress)
        : m_pair(pair), m_onProgress(onProgress),
          m_total(3.0 * pair.reference.count() + (pair.converted ? 2.0 * pair.converted->count() : 0)) {}

    TensorSummary run() && {
        m_summary.reference = count(m_pair.reference);
        if (m_pair.converted)
            m_summary.converted = count(*m_pair.converted);
        chooseBins();
        distribute(m_pair.reference, m_summary.reference);
        if (m_pair.converted)
            distribute(*m_pair.converted, *m_summary.converted);
        findWorst();
        if (m_pair.isComparable())
            m_summary.error = measureError(m_pair.reference, *m_pair.converted);
        return std::move(m_summary);
    }

private:
    template <typename Visit>
    void forEachPiece(const Tensor& tensor, const Visit& visit) {
        for (int64_t position = 0; position < tensor.count();) {
            m_onProgress(m_done / m_total);
            const Tensor piece = pieceAt(tensor, position);
            visit(piece.toDoubles(), position);
            position += piece.count();
            m_done += piece.count();
        }
    }

    ValueStatistics count(const Tensor& tensor) {
        ValueStatistics result;
        Range all;
        forEachPiece(tensor, [&](const std::vector<double>& values, int64_t) {
            result.count += values.size();
            for (const double value : values) {
                if (!std::isfinite(value)) {
                    ++(std::isnan(value) ? result.nans : result.infinities);
                    continue;
                }
                result.zeros += value == 0 ? 1 : 0;
                all.include(value);
                if (std::abs(value) < kMaskMagnitude)
                    m_ordinary.include(value);
            }
        });
        if (!all.isEmpty()) {
            m_finite.include(result.min = all.low);
            m_finite.include(result.max = all.high);
        }
        return result;
    }

    void chooseBins() {
        m_counted = m_ordinary.isEmpty() ? m_finite : m_ordinary;
        if (m_counted.isEmpty())
            return;
        const auto [low, high] = m_counted;
        const bool isWhole = high - low < kMostWholeBins && isDiscrete(m_pair.reference.dtype()) &&
                             (!m_pair.converted || isDiscrete(m_pair.converted->dtype()));
        m_bins = isWhole || low == high ? static_cast<size_t>(high - low) + 1 : kBins;
        const double margin = isWhole || low == high ? 0.5 : 0;
        m_summary.low = low - margin;
        m_summary.high = high + margin;
        m_summary.scale = std::max(std::abs(low), std::abs(high));
    }

    /// The histogram, the mean and the deviation.
    void distribute(const Tensor& tensor, ValueStatistics& result) {
        result.histogram.resize(m_bins);
        // Sums are taken about the middle of the range, and in its units, so they neither cancel nor
        // overflow.
        const double middle = result.min / 2 + result.max / 2;
        const double unit = result.max / 2 > result.min / 2 ? result.max / 2 - result.min / 2 : 1;
        const double span = m_summary.high / 2 - m_summary.low / 2;
        long double sum = 0;
        long double squares = 0;
        long double plainSum = 0;
        forEachPiece(tensor, [&](const std::vector<double>& values, int64_t) {
            for (const double value : values) {
                if (!std::isfinite(value))
                    continue;
                const long double scaled = (value - middle) / unit;
                sum += scaled;
                squares += scaled * scaled;
                plainSum += value;
                if (value >= m_counted.low && value <= m_counted.high) {
                    const double share = span > 0 ? (value / 2 - m_summary.low / 2) / span : 0;
                    ++result.histogram[std::min(static_cast<size_t>(share * m_bins), m_bins - 1)];
                }
            }
        });
        if (const int64_t finite = result.count - result.nans - result.infinities; finite > 0) {
            result.mean = plainSum / finite;
            result.deviation = unit * std::sqrt(std::max(squares - sum * sum / finite, 0.0L) / finite);
        }
    }

    void findWorst() {
        const int parts = isComplex(m_pair.reference.dtype()) ? 2 : 1;
        double worst = m_pair.isComparable() ? 0 : -1;
        forEachPiece(m_pair.reference, [&](std::vector<double> values, int64_t position) {
            if (m_pair.isComparable()) {
                std::ranges::transform(values, pieceAt(*m_pair.converted, position).toDoubles(),
                                       values.begin(), differenceOf);
            }
            std::optional<int64_t> found;
            for (size_t i = 0; i < values.size() && !std::isnan(worst); ++i) {
                if (std::isnan(values[i]) || std::abs(values[i]) > worst) {
                    worst = std::abs(values[i]);
                    found = position + i / parts;
                }
            }
            if (found)
                m_summary.worst = indexAt(m_pair.reference.shape(), *found);
        });
    }

    const TensorPair& m_pair;
    const std::function<void(double)>& m_onProgress;
    double m_total;
    double m_done = 0;
    Range m_finite;
    Range m_ordinary;
    Range m_counted;
    size_t m_bins = 0;
    TensorSummary m_summary;
};

bool isSameView(const Tensor& a, const Tensor& b) {
    return a.storage().data() == b.storage().data() && a.offset() == b.offset() && a.dtype() == b.dtype() &&
           a.shape() == b.shape() && a.strides() == b.strides();
}

} // namespace

bool TensorPair::isSameAs(const TensorPair& other) const {
    return isSameView(reference, other.reference) &&
           (converted && other.converted ? isSameView(*converted, *other.converted)
                                         : !converted && !other.converted);
}

double differenceOf(double reference, double converted) {
    const bool areMasks = reference <= -kMaskMagnitude && converted <= -kMaskMagnitude;
    return areMasks || reference == converted || (std::isnan(reference) && std::isnan(converted))
               ? 0
               : converted - reference;
}

TensorSummary summarise(const TensorPair& pair, const std::function<void(double)>& onProgress) {
    return Summariser(pair, onProgress).run();
}

} // namespace fxsleuth::app

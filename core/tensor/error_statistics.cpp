#include "core/tensor/error_statistics.h"

#include "core/tensor/compare.h"
#include "core/tensor/pieces.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth {

double ErrorStatistics::sqnr() const {
    return -10 * std::log10(noiseRatio);
}

std::optional<ErrorStatistics> measureError(const Tensor& expected, const Tensor& actual) {
    if (expected.shape() != actual.shape() || isComplex(expected.dtype()) != isComplex(actual.dtype()))
        return std::nullopt;
    ErrorStatistics result;
    double signal = 0;
    double noise = 0;
    double energy = 0;
    double product = 0;
    // In pieces, since doubles of a whole tensor take several times its memory.
    for (int64_t position = 0; position < expected.count();) {
        const Tensor piece = pieceAt(expected, position);
        const std::vector<double> wanted = piece.toDoubles();
        const std::vector<double> got = pieceAt(actual, position).toDoubles();
        position += piece.count();
        for (size_t i = 0; i < wanted.size(); ++i) {
            result.nans += std::isnan(got[i]) ? 1 : 0;
            result.infinities += std::isinf(got[i]) ? 1 : 0;
            result.expectedNans += std::isnan(wanted[i]) ? 1 : 0;
            result.expectedInfinities += std::isinf(wanted[i]) ? 1 : 0;
            const bool isMask = std::min(std::abs(wanted[i]), std::abs(got[i])) >= kMaskMagnitude &&
                                std::signbit(wanted[i]) == std::signbit(got[i]);
            if (isMask || !std::isfinite(wanted[i]) || !std::isfinite(got[i]))
                continue;
            const double error = std::abs(got[i] - wanted[i]);
            result.largestAbsolute = std::max(result.largestAbsolute, error);
            if (wanted[i] != 0)
                result.largestRelative = std::max(result.largestRelative, error / std::abs(wanted[i]));
            signal += wanted[i] * wanted[i];
            noise += error * error;
            energy += got[i] * got[i];
            product += got[i] * wanted[i];
        }
    }
    if (noise > 0) {
        const double lengths = std::sqrt(signal) * std::sqrt(energy);
        result.noiseRatio = noise / signal;
        result.cosine = lengths > 0 ? std::clamp(product / lengths, -1.0, 1.0) : 0;
    }
    return result;
}

} // namespace fxsleuth

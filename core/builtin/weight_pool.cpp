#include "core/builtin/weight_pool.h"

#include "core/builtin/builder.h"
#include "core/tensor/pieces.h"

namespace fxsleuth::builtin {
namespace {

/// A small weight whole, or a few elements from all over a large one: enough to tell most apart without
/// reading them.
std::string sampleOf(const Tensor& weight) {
    constexpr int64_t kSamples = 8;
    constexpr size_t kSmallBytes = 1 << 12;
    if (weight.byteSize() <= kSmallBytes)
        return std::string(weight.contiguous().storage().text());
    const int64_t count = weight.count();
    std::string sample;
    for (int64_t i = 0; i < kSamples; ++i) {
        const Shape index = indexAt(weight.shape(), (count - 1) * i / (kSamples - 1));
        sample += viewAt(weight, index).trimmed().storage().text();
    }
    return sample;
}

bool haveSameElements(const Tensor& first, const Tensor& second) {
    if (first.strides() == second.strides()) {
        const Buffer a = first.trimmed().storage();
        const Buffer b = second.trimmed().storage();
        if (a.data() == b.data() || a.text() == b.text())
            return true;
        // Only bytes in the gaps between elements can differ without consequence.
        if (a.size() == first.byteSize())
            return false;
    }
    return denseTensor(first).storage().text() == denseTensor(second).storage().text();
}

} // namespace

size_t WeightPool::add(const Tensor& weight, const QuantisationGrid* grid) {
    // Bounds the work if many weights differ only where the sample does not look.
    constexpr size_t kMostCandidates = 32;
    const auto [scales, zeroPoints, axis] = grid != nullptr ? *grid : QuantisationGrid();
    std::vector<size_t>& candidates =
        m_candidates[{weight.dtype(), weight.shape(), scales, zeroPoints, axis, sampleOf(weight)}];
    for (const size_t candidate : candidates) {
        if (haveSameElements(m_tensors[candidate], weight))
            return candidate;
    }
    if (candidates.size() < kMostCandidates)
        candidates.push_back(m_tensors.size());
    m_tensors.push_back(weight);
    return m_tensors.size() - 1;
}

} // namespace fxsleuth::builtin

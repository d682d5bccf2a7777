#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::builtin {

/// Weights, each once.
class WeightPool {
public:
    /// The position of this weight, or of an earlier one with the same type, shape, grid and elements.
    size_t add(const Tensor& weight, const QuantisationGrid* grid);
    const std::vector<Tensor>& tensors() const { return m_tensors; }

private:
    /// Type, shape, grid and a sample of the elements. XNNPACK's cache knows a packed weight by its
    /// address, so the same bytes with another shape or other scales get a buffer of their own.
    using Fingerprint = std::tuple<DType, Shape, std::vector<float>, Shape, int64_t, std::string>;

    std::vector<Tensor> m_tensors;
    std::map<Fingerprint, std::vector<size_t>> m_candidates;
};

} // namespace fxsleuth::builtin

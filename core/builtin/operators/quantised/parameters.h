#pragma once

#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// The scales and zero points of a call that quantises or dequantises, whatever its granularity.
class Parameters {
public:
    explicit Parameters(const Call& call);

    /// Empty unless they are constants, per tensor or per channel, that a LiteRT tensor can carry.
    const std::optional<QuantisationGrid>& grid() const { return m_grid; }
    /// Empty if the call's range is known only at run time.
    std::optional<std::pair<int64_t, int64_t>> range() const;

    // Both work in float32, and round as PyTorch does.
    /// The whole numbers that stand for x.
    Value toSteps(const Value& x) const;
    Value fromSteps(const Value& steps) const;

private:
    Value read(std::string_view single, std::string_view several) const;
    void findGrid();

    const Call& m_call;
    /// The shape in which the input broadcasts against the two values.
    Sizes m_shape;
    Value m_scale;
    Value m_zeroPoint;
    /// Tokens and groups add the zero point before they round.
    bool m_isByRow = false;
    std::optional<QuantisationGrid> m_grid;
};

} // namespace fxsleuth::builtin

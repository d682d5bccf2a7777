#pragma once

#include "core/builtin/tfl/grid.h"

/// Which of LiteRT's float operators have an int8 kernel, and what that kernel demands.
namespace fxsleuth::builtin::int8 {

/// An operator whose results hold only elements of its operands, or bounds. It commutes with rounding.
struct Selection {
    /// The positions of those operands.
    std::vector<size_t> operands;
    /// Whether a result can hold a bound, which need not lie on the operand's grid.
    bool clamps = false;
};

std::optional<Selection> asSelection(const Node& node);

/// The arguments with which the int8 kernel computes the call's result, rounded to the grid. Declines if
/// there is no such kernel, or if it would be less exact than that.
std::vector<NamedArgument> computeOn(const Call& call, const QuantisationGrid& result);

/// Rounds int8 to another grid. Declines if the scales are too far apart for the kernel.
Value requantise(const Value& integers, const QuantisationGrid& grid);

/// The int8 tensor with one scale that x was dequantised from. Declines if there is none.
Value activationBehind(const Value& x);

} // namespace fxsleuth::builtin::int8

#pragma once

#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// Rewrites operators as the primitives of aten.h.
struct Decomposition {
    /// Separated by spaces, without "aten.": "add.Tensor add.Scalar". No overload means "default".
    std::string_view operators;
    Rule rule;
};

/// How an operator fares when its tensors have their channels last.
enum class LayoutRole {
    Fixed,        ///< It needs PyTorch's order of axes.
    Elementwise,  ///< Any order will do, if its operands agree.
    AlongAxes,    ///< Likewise, once its argument `dim` is renumbered.
    ChannelsLast, ///< LiteRT's kernel needs NHWC. It is lowered under the name "nhwc.…".
};

/// Rewrites one primitive as LiteRT operators.
struct Lowering {
    /// As in Decomposition, but only one.
    std::string_view op;
    Rule rule;
    LayoutRole layout = LayoutRole::Fixed;
};

// Both return null for an operator without a row.
const Decomposition* findDecomposition(const std::string& op);
const Lowering* findLowering(const std::string& op);

// The tables, one for each file of rules.
std::vector<Decomposition> elementwiseDecompositions();
std::vector<Decomposition> movementDecompositions();
std::vector<Decomposition> reductionDecompositions();
std::vector<Decomposition> networkDecompositions();
std::vector<Decomposition> imageDecompositions();
std::vector<Lowering> elementwiseLowerings();
std::vector<Lowering> tensorLowerings();
std::vector<Lowering> networkLowerings();

} // namespace fxsleuth::builtin

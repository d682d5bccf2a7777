#pragma once

#include "core/builtin/rewrite.h"

#include <set>

namespace fxsleuth::builtin {

/// Rewrites operators as primitives, which are those that have a Lowering.
struct Decomposition {
    /// Separated by spaces: "add.Tensor add.Scalar prims::neg". The defaults are "aten::" and ".default".
    std::string_view operators;
    Rule rule;
};

/// How an operator fares when its tensors have their channels last.
enum class LayoutRole {
    Fixed,        ///< It needs PyTorch's order of axes.
    Elementwise,  ///< Any order will do, if its operands agree.
    AlongAxes,    ///< Likewise for its first argument, once its second, an axis or several, is renumbered.
    ChannelsLast, ///< LiteRT's kernel needs NHWC. It is lowered under the name "nhwc.…".
};

/// Rewrites one primitive as LiteRT operators.
struct Lowering {
    /// As in Decomposition, but only one.
    std::string_view op;
    Rule rule;
    LayoutRole layout = LayoutRole::Fixed;
};

/// What LiteRT's CPU kernels accept. A file that goes beyond this fails to load, or aborts the runtime.
struct Kernel {
    /// Separated by spaces: "ADD SUB".
    std::string_view names;
    /// By their short names: "f32 i32".
    std::string_view types;
    /// Of that operand and of the result.
    int64_t maxRank;
    /// The operand that holds the data.
    size_t operand = 0;

    static constexpr int64_t kAnyRank = 64;
};

/// The tables of one folder of `operators`.
struct RuleSet {
    std::vector<std::vector<Decomposition>> decompositions;
    std::vector<std::vector<Lowering>> lowerings;
    std::vector<Kernel> kernels;
};

RuleSet mathRules();
RuleSet tensorRules();
RuleSet networkRules();
RuleSet linalgRules();
RuleSet quantisedRules();

// Each returns null for an operator without a row.
const Decomposition* findDecomposition(const std::string& op);
const Lowering* findLowering(const std::string& op);
const Kernel* findKernel(std::string_view name);

/// The full name of each operator that has a row, sorted, under the name of its folder.
std::map<std::string, std::set<std::string>> listOperators();

} // namespace fxsleuth::builtin

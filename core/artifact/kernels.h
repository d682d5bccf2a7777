#pragma once

#include "core/graph/graph.h"

#include <algorithm>
#include <array>

namespace fxsleuth {

/// In a .pte, or in ExecuTorch's stages on the way to one.
inline bool isDelegateCall(const Node& node) {
    return node.op.starts_with("delegate.") || node.op == "higher_order.executorch_call_delegate";
}

/// Whether it needs one of ExecuTorch's own kernels. A delegate's call does not, nor does the bookkeeping
/// that no delegate would take: jumps, moves and arithmetic on sizes.
inline bool isKernel(const Node& node) {
    constexpr std::array kBookkeeping{"et.", "executorch_prim.", "aten.sym_size.", "aten.sym_numel."};
    return !isDelegateCall(node) && std::ranges::none_of(kBookkeeping, [&](const char* prefix) {
        return node.op.starts_with(prefix);
    });
}

} // namespace fxsleuth

#pragma once

#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// `as_strided` reads its operand's memory, whose layout only the exported types tell. This gives it a view
/// of the same memory that is row-major, so that its strides and its offset count that view's elements. A
/// Rewriter, for a graph that nothing has rewritten yet. Declines if there is no such view.
std::optional<Values> anchorStridedView(const Call& call);

} // namespace fxsleuth::builtin

#pragma once

#include "core/builtin/rewrite.h"

/// A composite is a node with the arguments `operands`, `name`, `attributes` and `decomposition`, a body
/// whose user inputs are the operands. A runtime that knows the name runs a kernel of its own instead of the
/// body.
namespace fxsleuth::builtin {

Values addComposite(const std::string& name, const Values& operands, ArgumentDict attributes, Graph body);

/// Declines the operands of an attention composite for which XNNPACK would compute something else.
void requireDelegableAttention(const Values& operands);
/// Replaces a call of scaled_dot_product_attention. Declines one that the composite cannot express.
Value wrapAttention(const Call& call);

} // namespace fxsleuth::builtin

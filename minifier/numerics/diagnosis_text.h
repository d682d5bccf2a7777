#pragma once

#include "minifier/numerics/diagnosis.h"

namespace fxsleuth::minifier {

/// Whether the node is wrong by itself.
bool isFaulty(const NodeError& node);
/// "right", "wrong", or the name of its excuse.
std::string_view verdictOn(const NodeError& node);
/// "operator", "build-up" or "unknown".
std::string_view nameOf(Diagnosis::Cause cause);

} // namespace fxsleuth::minifier

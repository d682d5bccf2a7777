#pragma once

#include "core/graph/program.h"
#include "core/reference/recording.h"

namespace fxsleuth::minifier {

/// Empty if LibTorch rejects the program.
using Runner = std::function<std::optional<Recording>(const Program&)>;

/// Gives each value of an edited program the type that it had in this run of it. The bodies of control flow
/// are run on their own. Returns false if a symbolic size no longer holds or a body does not run.
bool retype(Program& program, const Recording& recording, const Runner& run);

/// Empty if the text is no expression, or a symbol in it has no value.
std::optional<int64_t> evaluateSize(const std::string& text, const std::map<std::string, int64_t>& symbols);

/// Empty for a fixed size.
std::string sizeExpression(const ValueType& type, size_t axis);

} // namespace fxsleuth::minifier

#pragma once

#include "core/graph/program.h"

namespace fxsleuth::pt2 {

/// The program's JSON, with the given calling convention in place of its own. Throws Error.
std::string encodeProgram(const Program& program, const CallingConvention& convention);

std::string encodeTensorType(const ValueType& type);

} // namespace fxsleuth::pt2

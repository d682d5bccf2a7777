#pragma once

#include "core/graph/program.h"
#include "core/pt2/torch_release.h"

namespace fxsleuth::pt2 {

/// The program's JSON, with the given calling convention in place of its own. Throws Error.
std::string encodeProgram(const Program& program, const CallingConvention& convention, TorchRelease release);

std::string encodeTensorType(const ValueType& type, TorchRelease release = {});

} // namespace fxsleuth::pt2

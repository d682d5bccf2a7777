#pragma once

#include "core/converter/converter.h"

namespace fxsleuth::builtin {

/// Runs a stage from before `lower` on LibTorch. It takes and gives the tensors that the program does, in
/// PyTorch's order of axes, and starts from the program's state. Throws Error.
std::vector<Tensor> runOnLibTorch(const Stage& stage, const Program& program,
                                  const ConverterSettings& settings, const std::vector<Tensor>& inputs);

} // namespace fxsleuth::builtin

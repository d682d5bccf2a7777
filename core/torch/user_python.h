#pragma once

#include "core/process/command.h"

namespace fxsleuth::libtorch {

/// Starts the Python worker, unless it is running already, and has it import the modules. From then on it
/// runs the operators that LibTorch lacks. Throws Error.
void importModules(const Command& worker, const std::vector<std::string>& modules);

} // namespace fxsleuth::libtorch

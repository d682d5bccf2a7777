#pragma once

#include "core/graph/program.h"
#include "core/reference/recording_file.h"

namespace fxsleuth::libtorch {

/// Runs the program and tells the writer of every top-level value. If it `seeds`, it goes on past a custom
/// operator that cannot run. Throws Error that names the node.
void recordProgram(const Program& program, const std::vector<Datum>& userInputs, bool seeds,
                   RecordingWriter& writer);

} // namespace fxsleuth::libtorch

#pragma once

#include "core/converter/converter.h"
#include "core/support/files.h"

namespace fxsleuth {

/// Throws Error if `output` is one of those files.
void refuseToOverwrite(std::initializer_list<fs::path> inputs, const fs::path& output);

/// Commits the artifact to `file`, which was opened at `output` before the conversion, and puts its data
/// files beside it. Returns those. An artifact that its converter wrote in place needs neither. Throws Error.
std::vector<fs::path> storeArtifact(const Artifact& artifact, const fs::path& output, AtomicFile& file);

} // namespace fxsleuth

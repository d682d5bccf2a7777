#pragma once

#include "core/builtin/file/writer.h"

namespace fxsleuth::builtin {

/// Lays out a file with a signature for each program, from its lowered graph. Throws Error for a refusal.
TfliteFile layOutPrograms(const std::vector<const Program*>& programs, std::vector<Graph> graphs,
                          const FileFormat& format);

} // namespace fxsleuth::builtin

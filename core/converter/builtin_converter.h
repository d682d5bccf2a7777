#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Our own converter, as its callers see it: core/builtin converts in fxsleuth-worker, and LiteRT or onert
/// runs the result. Its artifacts go to scratch files, or to the destination, which is an absolute path.
std::unique_ptr<Converter> makeBuiltinConverter(const ConverterSettings& settings,
                                                const fs::path& destination = {});

/// ".tflite" or ".circle".
std::string_view builtinArtifactSuffix(const ConverterSettings& settings);

} // namespace fxsleuth

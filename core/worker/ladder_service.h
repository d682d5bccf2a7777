#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Converts the program again for core/converter/builtin_stages.cpp. It runs the stages before `lower` on the
/// request's inputs, and writes the later ones as files for LiteRT.
Json serveLadder(const Program& program, const ConverterSettings& settings, const Json& request);

} // namespace fxsleuth

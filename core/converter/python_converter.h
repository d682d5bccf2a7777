#pragma once

#include "core/converter/catalogue.h"
#include "core/converter/converter.h"

namespace fxsleuth {

/// Drives a converter in its own environment, or in the Python of the settings.
/// Throws Error, with the command that mends it, if there is neither.
std::unique_ptr<Converter> makePythonConverter(const ExternalConverter& entry,
                                               const ConverterSettings& settings);

} // namespace fxsleuth

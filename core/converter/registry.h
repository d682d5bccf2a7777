#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// The default comes first.
std::vector<std::string> converterNames();

/// Starts no process. Throws Error for an unknown name or an option that the converter does not have.
std::unique_ptr<Converter> makeConverter(const ConverterSettings& settings);

} // namespace fxsleuth

#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Our own converter, as its callers see it: core/builtin converts in fxsleuth-worker, and LiteRT runs the
/// result.
std::unique_ptr<Converter> makeBuiltinConverter(const ConverterSettings& settings);

} // namespace fxsleuth

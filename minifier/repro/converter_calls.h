#pragma once

#include "minifier/repro/script_draft.h"

namespace fxsleuth::minifier {

/// Whether its calls start from `program`, and not from `model`.
bool takesExportedProgram(const ConverterSettings& converter);

/// The modules that take up most of the time of a script for it.
std::vector<std::string> slowImportsOf(const ConverterSettings& converter);

/// Converts, and runs and compares if the failure needs that. It finds `model`, `inputs` and `program`
/// defined, and `programs` if there are several. Throws Inexpressible, unless these were loaded from
/// repro.pt2.
std::string converterCallsSource(ScriptDraft& draft, bool isLoaded);

} // namespace fxsleuth::minifier

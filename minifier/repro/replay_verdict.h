#pragma once

#include "minifier/result.h"

namespace fxsleuth::minifier {

/// Tells from how repro.py ended and what it printed whether it showed the culprit's failure.
ReplayResult interpretReplay(const Culprit& culprit, ScriptForm form, const Exit& exit, std::string output);

} // namespace fxsleuth::minifier

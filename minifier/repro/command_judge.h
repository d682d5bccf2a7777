#pragma once

#include "minifier/repro/script_draft.h"

namespace fxsleuth::minifier {

/// Where an anonymous repro.py finds a script that names a path.
inline constexpr std::string_view kScriptVariable = "REPRO_SCRIPT";

/// Defines `judge(path)`, which needs only Python's own library, and returns the exit code for a .pt2.
std::string commandJudgeSource(ScriptDraft& draft);

} // namespace fxsleuth::minifier

#pragma once

#include "minifier/hunt.h"

namespace fxsleuth::minifier {

/// The text of result.json.
std::string resultJson(const HuntResult& result);

/// Writes `culprit-N/` (repro.pt2, repro.py, report.md) for each culprit, then result.json. A folder appears
/// whole or not at all. Throws Error.
void exportResult(const HuntResult& result, const fs::path& folder);

} // namespace fxsleuth::minifier

#pragma once

#include "minifier/result.h"

namespace fxsleuth::minifier {

/// Throws what exportResult would about the folder, but changes nothing. For failing before a hunt.
void requireExportable(const fs::path& folder);

/// Writes `culprit-N/` (repro.pt2, repro.py, report.md) for each culprit, then result.json. A folder appears
/// whole or not at all. The files of an earlier result go, and all others stay. Throws Error.
void exportResult(const HuntResult& result, const fs::path& folder);

} // namespace fxsleuth::minifier

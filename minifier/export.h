#pragma once

#include "core/support/claimed_folder.h"
#include "minifier/result.h"

namespace fxsleuth::minifier {

/// If a run was killed after it had written a whole result, puts that in its place. Throws Error.
void finishExport(const ClaimedFolder& folder);

/// Throws what exportResult would about the folder, but changes nothing. For failing before a hunt.
void requireExportable(const fs::path& folder, bool mayFindSeveral = false);

/// Writes `culprit-N/` (see repro/repro.h) for each culprit, then result.json. A folder appears whole or not
/// at all. The files of an earlier result go, and all others stay. Returns warnings for the user, one line
/// each, such as that a zip is too large to attach. Throws Error.
std::vector<std::string> exportResult(const HuntResult& result, const ClaimedFolder& folder);
/// The same into a folder that is claimed only for that.
std::vector<std::string> exportResult(const HuntResult& result, const fs::path& folder);

/// The culprit's report.md, for pasting. It writes no file. Throws Error.
std::string reportText(const HuntResult& result, const Culprit& culprit);

} // namespace fxsleuth::minifier

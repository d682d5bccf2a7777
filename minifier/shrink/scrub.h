#pragma once

#include "core/converter/converter.h"
#include "minifier/shrink/strip_names.h"

namespace fxsleuth::minifier {

/// Replaces each of the words where it stands whole, longest first.
std::string replaceWords(std::string_view text, const Renaming& words);

/// Without absolute paths, but for the part within a Python library, and without the user's and the host's
/// names.
std::string withoutPaths(std::string_view text);

/// Both, in its message, log and frames.
Failure scrubbed(Failure failure, const Renaming& words);

} // namespace fxsleuth::minifier

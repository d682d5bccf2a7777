#pragma once

#include "minifier/result.h"

namespace fxsleuth::minifier {

/// Creates the folder and its files. Returns warnings for the user, one line each. Throws Error.
std::vector<std::string> writeCulpritFolder(const HuntResult& result, const Culprit& culprit,
                                            const fs::path& folder);

} // namespace fxsleuth::minifier

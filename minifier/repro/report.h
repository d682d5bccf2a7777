#pragma once

#include "minifier/repro/script.h"

namespace fxsleuth::minifier {

/// report.md. `zipRemark` is one line on what is amiss with the zip, if anything is.
std::string reportMarkdown(const HuntResult& result, const Culprit& culprit, const Script& script,
                           const std::string& zipRemark);

} // namespace fxsleuth::minifier

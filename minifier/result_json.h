#pragma once

#include "minifier/result.h"

namespace fxsleuth::minifier {

/// "culprit-1" for 0.
std::string folderName(size_t culpritIndex);

/// The text of result.json.
std::string resultJson(const HuntResult& result);

} // namespace fxsleuth::minifier

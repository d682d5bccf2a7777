#pragma once

#include <string>

namespace fxsleuth::cli {

/// Our version on the first line, then one line for each library. A part that does not answer says why.
std::string describeVersions();

} // namespace fxsleuth::cli

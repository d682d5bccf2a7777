#pragma once

#include "core/support/buffer.h"

#include <string>

namespace fxsleuth::minifier {

/// 128 bits, in hexadecimal, that tell contents apart. Not for security.
std::string digestOf(Bytes bytes);

} // namespace fxsleuth::minifier

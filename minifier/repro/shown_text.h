#pragma once

#include <functional>
#include <string>

/// What becomes of text from models, converters and this machine before a repro shows it.
namespace fxsleuth::minifier {

/// Each byte that is not part of a UTF-8 character becomes what `replace` returns, by default U+FFFD.
std::string asUtf8(std::string_view text, const std::function<std::string(unsigned char)>& replace = {});

/// Without the escape sequences that colour a terminal.
std::string withoutColours(std::string_view text);

/// Installed files go by their path within Python's own folders. With `anonymizes`, other paths and the
/// user's name go too.
std::string withShortPaths(std::string_view text, bool anonymizes);

} // namespace fxsleuth::minifier

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fxsleuth {

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string_view firstLine(std::string_view text);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);

/// Escapes control characters, so that text from a model stays on one line and cannot steer a terminal.
std::string printable(std::string_view text);

/// A double-quoted literal that Python and JSON both read back as `text`.
std::string quoteLiteral(std::string_view text);

/// One word for a POSIX shell, quoted only where needed.
std::string quoteForShell(std::string_view text);

/// Whether `text` is a Python identifier, by ASCII rules with any other character counted as a letter.
bool isIdentifier(std::string_view text);

/// "1 node", "3 nodes".
std::string countOf(size_t count, std::string_view noun);

/// "44.6 MB".
std::string formatSize(size_t bytes);

} // namespace fxsleuth

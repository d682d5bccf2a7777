#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Results go to standard output and everything else to standard error. Control characters are escaped, so
/// that text from a model cannot steer the terminal.
namespace fxsleuth::cli {

/// One line of the result.
void printLine(std::string_view line);
/// Each line of `text`, indented.
void printIndented(std::string_view text);
/// Text that is already safe, such as JSON.
void printVerbatim(std::string_view text);
/// Throws Error if any of the result could not be written.
void finishOutput();

/// One line on standard error.
void printNote(std::string_view line);
void printWarnings(const std::vector<std::string>& warnings);

/// Shows what is going on until the next thing is printed, if standard error is a terminal.
void showStatus(std::string_view status);

} // namespace fxsleuth::cli

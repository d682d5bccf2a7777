#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fxsleuth {

/// An exception as Python prints it.
struct Traceback {
    /// "ValueError: what is wrong".
    std::string_view complaint;
    /// As in Failure.
    std::vector<std::string> frames;
};

/// The exception that a Python program died of, if its standard error shows one. Of a chain, the first cause.
std::optional<Traceback> findUncaughtException(std::string_view errors);

/// What native code said just before it aborted, such as a failed assertion. Empty if it said nothing.
std::string_view findFatalLine(std::string_view log);

std::string_view lastLine(std::string_view text);

} // namespace fxsleuth

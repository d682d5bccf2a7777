#pragma once

#include <string>

namespace fxsleuth::minifier {

/// What repro.py did in a fresh process.
struct ReplayResult {
    enum class Status { Reproduced, Passed, FailedOtherwise, CouldNotRun };

    Status status = Status::Reproduced;
    /// One line.
    std::string description;
    /// What it printed.
    std::string output;
};

/// "reproduced", "passed", "failed otherwise" or "could not run".
std::string_view nameOf(ReplayResult::Status status);

} // namespace fxsleuth::minifier

#pragma once

#include <string>

namespace fxsleuth::minifier {

/// Where repro.py takes its program from, and who calls the converter.
enum class ScriptForm {
    /// It builds the module in plain PyTorch, and calls the converter.
    Readable,
    /// It loads repro.pt2, and calls the converter.
    Loaded,
    /// It hands repro.pt2 to fxsleuth or to the user's script, or only looks into that file.
    Command,
};

/// What repro.py did in a fresh process.
struct ReplayResult {
    enum class Status { Reproduced, Passed, FailedOtherwise, CouldNotRun };

    Status status = Status::Reproduced;
    /// One line.
    std::string description;
    /// What it printed.
    std::string output;
    /// The form that was run, which is the one to export.
    ScriptForm form = ScriptForm::Readable;
};

/// "reproduced", "passed", "failed otherwise" or "could not run".
std::string_view nameOf(ReplayResult::Status status);

} // namespace fxsleuth::minifier

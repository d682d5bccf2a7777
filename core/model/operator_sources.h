#pragma once

#include "core/support/files.h"

#include <vector>

namespace fxsleuth {

/// Where the reference finds the operators that LibTorch lacks. These come from the user, never from a model.
struct OperatorSources {
    std::vector<fs::path> libraries;
    /// Module names, and paths that end in .py.
    std::vector<std::string> modules;
    /// Imports the modules. Empty means the python3 on the PATH.
    fs::path python;

    bool isEmpty() const { return libraries.empty() && modules.empty(); }
    /// With absolute paths. Throws Error if a file is missing.
    OperatorSources resolved() const;
    /// The libraries and modules, as on the command line.
    std::vector<std::string> toArguments() const;
};

} // namespace fxsleuth

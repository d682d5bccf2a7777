#pragma once

#include "core/converter/catalogue.h"
#include "core/process/command.h"
#include "core/support/files.h"

#include <functional>
#include <map>

/// The converters pin different versions of torch, so each has a conda environment of its own.
namespace fxsleuth::environments {

/// Under $FXSLEUTH_HOME, or else under fxsleuth in the user's data folder.
fs::path folderOf(const ExternalConverter& converter);

/// Empty unless an installation ran to its end.
std::optional<fs::path> installedPython(const ExternalConverter& converter);

/// Creates the environment, unless it is there and was made from today's list of packages. Returns whether it
/// did. Throws Error or Cancelled, and then leaves no part of a new environment.
bool install(const ExternalConverter& converter, const std::function<void(std::string_view line)>& onProgress,
             const Limits& limits);

struct Survey {
    /// Of Python, torch and those of the converter's packages that are there.
    std::map<std::string, std::string> versions;
    std::vector<std::string> missing;
};

/// What that Python has of the converter, found without importing it. Throws Error.
Survey survey(const ExternalConverter& converter, const fs::path& python, bool isUsers);

/// The command that gives a Python the packages, or with none given, the one that installs our environment.
std::string remedy(const ExternalConverter& converter, const fs::path& usersPython);

} // namespace fxsleuth::environments

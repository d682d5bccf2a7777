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

/// Empty unless an installation ran to its end. It puts back the environment that a killed update set aside.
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
Survey survey(const ExternalConverter& converter, const fs::path& python, bool isUsers,
              const Limits& limits = {});

/// The command that gives a Python the packages, or with none given, the one that installs our environment.
std::string remedy(const ExternalConverter& converter, const fs::path& usersPython);

/// A converter that the user can choose, and what must be installed for it.
struct Row {
    std::string name;
    /// Null if it needs nothing.
    const ExternalConverter* needs = nullptr;
    /// Whether only running its files needs that.
    bool convertsWithout = false;
};

/// The default comes first.
std::span<const Row> rows();

struct State {
    std::string name;
    fs::path python;
    Survey survey;
    /// The command that makes it ready; empty if it is.
    std::string remedy;
};

/// In the user's Python, or with none given, in our environment. Throws Error if the user's does not answer.
State stateOf(const Row& row, const fs::path& usersPython, const Limits& limits = {});

/// "onnx 1.19.0, python 3.12.3".
std::string describeVersions(const Survey& survey);

} // namespace fxsleuth::environments

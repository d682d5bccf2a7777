#pragma once

#include "app/window/desktop/file_identity.h"
#include "app/window/workbench/feature.h"
#include "minifier/settings.h"
#include "viewers/origins.h"

namespace fxsleuth::app {

constexpr const char* kSessionSuffix = ".fxsleuth";

/// What a session file holds; docs/formats.md describes it.
struct SavedSession {
    FileReference model;
    /// These two have no path if there is none.
    FileReference inputs;
    FileReference artifact;
    /// Its inputsFile is not stored; `inputs` is.
    OpenOptions options;
    minifier::HuntSettings settings;
    viewers::OriginSet selection;
    /// By the name of their feature.
    std::map<std::string, SavedPart> parts;
    /// A sentence for each thing in the file that could not be restored.
    std::vector<std::string> losses;
};

/// By its suffix, or else by its first bytes.
bool isSessionFile(const fs::path& file);

/// Both throw Error or Cancelled. A damaged part is only a loss.
void writeSession(const SavedSession& session, const fs::path& file, const std::stop_token& stop);
SavedSession readSession(const fs::path& file, const std::stop_token& stop);

/// For `losses`.
std::string describeLostPart(std::string_view name, const std::exception& cause);

} // namespace fxsleuth::app

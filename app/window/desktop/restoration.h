#pragma once

#include "app/window/desktop/session_file.h"
#include "app/window/workbench/document.h"

namespace fxsleuth::app {

/// A session on its way from the file to the window. Its methods are slow, and throw Error or Cancelled. One
/// thread has it at a time.
struct Restoration {
    fs::path file;
    SavedSession saved;
    FoundFile model;
    fs::path artifact;
    std::shared_ptr<Document> document;
    std::vector<std::function<void()>> partsToShow;

    /// With no `chosenModel`, it is looked for where the session says.
    void findFiles(const fs::path& chosenModel, const std::stop_token& stop);
    /// Uses `usersOperators` unless the session names some.
    void openModel(const OperatorSources& usersOperators);
    void loadParts(const std::map<std::string, Feature::Loader>& loaders, const std::stop_token& stop);

private:
    fs::path findCompanion(const FileReference& reference, std::string_view role,
                           const std::stop_token& stop);
    void leaveOutFindings();
};

/// In another model, those names may mean other nodes.
void forgetNodes(minifier::HuntSettings& settings);

} // namespace fxsleuth::app

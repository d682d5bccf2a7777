#pragma once

#include "core/process/scratch.h"

#include <QObject>
#include <nlohmann/json.hpp>

namespace fxsleuth::app {

struct Document;

/// One feature's part of a session file.
struct SavedPart {
    /// Settings go under a key "settings", at any depth, as an encoded HuntSettings. Only there is the code
    /// that they name put to the user, and removed if they decline.
    nlohmann::json state;
    /// Files that go with it, by a name of the feature's choice, and the folder that holds them.
    std::map<std::string, fs::path> files;
    std::shared_ptr<const ScratchFolder> folder;
    /// Whether it was read without code that its findings depend on.
    bool lacksCode = false;
    /// Runs on the GUI thread once the session file is in place.
    std::function<void()> onSaved;
};

/// One family of panels and actions. It adds them to the Workbench that it is made with.
class Feature : public QObject {
public:
    /// These two run off the GUI thread, so they own what they read. They throw Error.
    using Saver = std::function<SavedPart()>;
    using Loader = std::function<std::function<void()>(const SavedPart& part, const Document& model)>;

    /// The name is that of its part of a session file.
    explicit Feature(const QString& name) { setObjectName(name); }

    /// Whether background work is still to change what it shows.
    virtual bool isBusy() const { return false; }
    /// Whether closing would lose something that took time to find.
    virtual bool hasUnsavedWork() const { return false; }

    /// Empty if it has nothing to keep.
    virtual Saver saver() const { return {}; }
    /// What the loader returns runs on the GUI thread, once the session's model is shown. Neither runs
    /// anything that the part names.
    virtual Loader loader() { return {}; }
};

} // namespace fxsleuth::app

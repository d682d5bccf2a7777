#pragma once

#include "app/window/desktop/file_identity.h"
#include "app/window/workbench/prompts.h"

namespace fxsleuth::app {

/// The options that open that document's file the same way again.
OpenOptions optionsOf(const Document& document);

/// Saves the open work as a session, and stands between unsaved findings and whatever would lose them.
class SessionSaver : public QObject {
    Q_OBJECT

public:
    using Then = std::function<void()>;

    explicit SessionSaver(Workbench& workbench);

    /// Asks for a name if there is none yet. `then` is called only once the file is in place.
    void save(const Then& then = {});
    void saveAs(const Then& then = {});
    bool isSaving() const { return m_job.isRunning(); }

    bool hasUnsavedWork() const;
    /// Calls `then` at once if nothing would be lost, and otherwise when the user has saved or discarded.
    void onceWorkIsSafe(const Then& then);

    /// What save() writes to. Opening a model forgets it, so a save never replaces findings that are not in
    /// the window without a question.
    const fs::path& file() const { return m_file; }
    void setFile(const fs::path& file) { m_file = file; }
    /// The open model's file, as it was when it was read. Null until there is one.
    const FileVersion* model() const { return m_model.get(); }

Q_SIGNALS:
    void saved(const fs::path& file);

private:
    void identifyModel();
    fs::path suggestedFile() const;
    void write(const fs::path& file, const Then& then);

    Workbench& m_workbench;
    fs::path m_file;
    std::shared_ptr<FileVersion> m_model;
    Then m_afterSave;
    AnnouncedJob m_job;
    viewers::BackgroundJob m_digestJob;
};

} // namespace fxsleuth::app

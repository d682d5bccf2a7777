#pragma once

#include "app/window/desktop/model_watcher.h"
#include "app/window/desktop/session_saver.h"

namespace fxsleuth::app {

struct Restoration;

/// Opens models, artifacts and sessions, and reloads. The open work stays until its successor is read whole.
class FileOpener : public QObject {
    Q_OBJECT

public:
    FileOpener(Workbench& workbench, SessionSaver& saver);

    /// Both ask first if findings would be lost.
    void open(const fs::path& file, const OpenOptions& options = {}, const fs::path& artifact = {});
    void reload();
    bool isBusy() const { return m_job.isRunning(); }

Q_SIGNALS:
    /// The file that the user asked for: a session, and not its model.
    void opened(const fs::path& file);

private:
    using Pending = std::shared_ptr<Restoration>;

    /// With no `model`, it is looked for where the session says.
    void readSessionFile(const fs::path& file, const fs::path& model = {});
    void askWhereModelIs(const Pending& pending);
    void locateModel(const fs::path& sessionFile);
    void askAboutCode(const Pending& pending);
    void restore(const Pending& pending);
    void show(const Restoration& restoration);

    void onModelChanged();
    void offerReload(const QString& why);
    void readModelAgain(bool wasAskedFor);
    void adopt(std::shared_ptr<Document> document, minifier::HuntSettings settings, OperatorSources operators,
               const viewers::OriginSet& selection);
    viewers::BackgroundJob::ErrorHandler reportAs(const QString& title);

    Workbench& m_workbench;
    SessionSaver& m_saver;
    AnnouncedJob m_job;
    ModelWatcher m_watcher;
    Banner* m_changeBanner;
    Banner* m_lossBanner;
    QPushButton* m_locateOriginal;
    /// The session that m_lossBanner is about.
    fs::path m_partlyRestored;
    /// Whether the latest job is a reload, which a newer version of the file may supersede.
    bool m_isReloading = false;
    bool m_isAdopting = false;
};

} // namespace fxsleuth::app

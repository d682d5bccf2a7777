#pragma once

#include "app/window/workbench/workbench.h"
#include "core/converter/environments.h"

#include <QDialog>

class QGridLayout;
class QLabel;
class QProgressBar;

namespace fxsleuth::app {

/// Each converter with its state, and the ways to get it. An installation goes on while this is closed.
class ConvertersDialog : public QDialog {
    Q_OBJECT

public:
    explicit ConvertersDialog(Workbench& workbench);

    /// Shows it, and asks each environment what it has.
    void present();
    bool isBusy() const;
    bool isInstalling() const { return m_installing != nullptr && !m_isCancelling; }

Q_SIGNALS:
    void installationEnded();

private:
    struct Entry {
        const environments::Row* row = nullptr;
        QLabel* state = nullptr;
        QLabel* versions = nullptr;
        QPushButton* install = nullptr;
        /// Empty while it is being asked.
        std::optional<environments::State> known;
    };

    void addEntry(QGridLayout& grid, const environments::Row& row);
    /// The user's, if that converter was last chosen with one.
    fs::path pythonOf(const environments::Row& row) const;
    void survey();
    void refresh();
    void say(const QString& text, bool isFailure = false);
    void install(const environments::Row& row);
    void endInstallation(const QString& outcome, bool isFailure);
    void usePython(const environments::Row& row, const fs::path& python);
    void usePipeline(const fs::path& file);

    Workbench& m_workbench;
    std::vector<Entry> m_entries;
    const environments::Row* m_installing = nullptr;
    bool m_isCancelling = false;
    QLabel* m_message;
    QProgressBar* m_activity;
    QPushButton* m_cancel;
    viewers::BackgroundJob m_surveyJob;
    viewers::BackgroundJob m_installJob;
    viewers::BackgroundJob m_pythonJob;
};

} // namespace fxsleuth::app

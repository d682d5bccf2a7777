#pragma once

#include "app/window/desktop/file_identity.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace fxsleuth::app {

/// Notices when the open file gets other contents, however they are written.
class ModelWatcher : public QObject {
    Q_OBJECT

public:
    ModelWatcher();

    /// `known` is the version that is open.
    void watch(const fs::path& file, const std::optional<FileStamp>& known);

Q_SIGNALS:
    /// The file has been left alone for a moment. A slow writer may still not be done, and then this repeats.
    void changed();
    /// A mapped file was read beyond its new end, which gave zeros.
    void readPastEnd();

private:
    void subscribe();
    void lookSoon();
    void look();

    fs::path m_file;
    std::optional<FileStamp> m_reported;
    std::optional<FileStamp> m_lastSeen;
    QFileSystemWatcher m_watcher;
    QTimer m_timer;
};

} // namespace fxsleuth::app

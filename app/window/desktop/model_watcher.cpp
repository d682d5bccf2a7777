#include "app/window/desktop/model_watcher.h"

#include "app/window/desktop/lost_pages.h"
#include "app/window/workbench/workbench.h"

#include <QSocketNotifier>
#include <sys/eventfd.h>

namespace fxsleuth::app {
namespace {

constexpr std::chrono::milliseconds kQuietTime(300);

} // namespace

ModelWatcher::ModelWatcher() {
    m_timer.setSingleShot(true);
    m_timer.setInterval(kQuietTime);
    connect(&m_timer, &QTimer::timeout, this, &ModelWatcher::look);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, &ModelWatcher::lookSoon);
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, &ModelWatcher::lookSoon);

    const int lostPageEvent = surviveLostPages();
    auto* notifier = new QSocketNotifier(lostPageEvent, QSocketNotifier::Read, this);
    connect(notifier, &QSocketNotifier::activated, this, [this, lostPageEvent] {
        if (eventfd_t count = 0; ::eventfd_read(lostPageEvent, &count) == 0) {
            Q_EMIT readPastEnd();
            lookSoon();
        }
    });
}

void ModelWatcher::watch(const fs::path& file, const std::optional<FileStamp>& known) {
    m_file = fs::absolute(file);
    m_reported = m_lastSeen = known;
    look();
}

/// A watch is on an inode, so it must be renewed after a rename. The folder's tells of a link that changes.
void ModelWatcher::subscribe() {
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.isEmpty())
        m_watcher.removePaths(watched);
    m_watcher.addPaths({fromPath(m_file), fromPath(m_file.parent_path())});
}

void ModelWatcher::lookSoon() {
    if (!m_timer.isActive() && !m_file.empty())
        m_timer.start();
}

void ModelWatcher::look() {
    if (stampOf(m_file))
        subscribe();
    const std::optional<FileStamp> stamp = stampOf(m_file);
    const bool isQuiet = std::exchange(m_lastSeen, stamp) == stamp;
    // Nothing tells of a file that comes back in a new folder, so a missing one is polled for.
    if (!stamp || !isQuiet)
        lookSoon();
    else if (std::exchange(m_reported, stamp) != stamp)
        Q_EMIT changed();
}

} // namespace fxsleuth::app

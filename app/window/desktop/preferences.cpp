#include "app/window/desktop/preferences.h"

#include "app/window/desktop/prompts.h"
#include "core/support/error.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QStandardPaths>

namespace fxsleuth::app {
namespace {

constexpr int kVersion = 1;
constexpr qsizetype kMaxRecentFiles = 10;
constexpr qint64 kMaxFileSize = 1 << 20;

QStringList recentIn(const QJsonObject& values) {
    QStringList files = values.value("recent").toVariant().toStringList();
    files.removeAll(QString());
    return files.mid(0, kMaxRecentFiles);
}

} // namespace

Preferences::Preferences() {
    if (!isUnattended()) {
        m_file = toPath(QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation)) /
                 "fxsleuth/window.json";
    }
    read();
}

bool Preferences::read() {
    QFile file(m_file);
    std::error_code ignored;
    if (!fs::is_regular_file(m_file, ignored) || !file.open(QFile::ReadOnly))
        return !m_file.empty() && !fs::exists(m_file, ignored);
    const QJsonObject stored = QJsonDocument::fromJson(file.read(kMaxFileSize)).object();
    const int version = stored.value("version").toInt();
    if (version == kVersion)
        m_values = stored;
    return version <= kVersion && (file.permissions() & QFile::WriteOwner);
}

/// Starts from the file as it is now, so that what another window changed meanwhile is kept.
void Preferences::change(const std::function<void()>& edit) {
    const bool isOurs = read();
    edit();
    m_values["version"] = kVersion;
    // Those that cannot be stored last as long as the window.
    if (!isOurs) {
        m_file.clear();
        return;
    }
    try {
        createFolder(m_file.parent_path());
        // The event loop must not wait for the disk, and a file that a power cut damages is harmless.
        AtomicFile file(m_file, AtomicFile::Durability::Scratch);
        file.write(QJsonDocument(m_values).toJson().toStdString());
        file.commit();
    } catch (const Error&) {
        m_file.clear();
    }
}

void Preferences::setText(const QString& key, const QString& value) {
    change([&] { m_values[key] = value; });
}

std::vector<fs::path> Preferences::recentFiles() const {
    std::vector<fs::path> files;
    std::ranges::transform(recentIn(m_values), std::back_inserter(files), toPath);
    return files;
}

void Preferences::changeRecentFiles(const std::function<void(QStringList&)>& edit) {
    change([&] {
        QStringList files = recentIn(m_values);
        edit(files);
        m_values["recent"] = QJsonArray::fromStringList(files.mid(0, kMaxRecentFiles));
    });
    Q_EMIT recentFilesChanged();
}

void Preferences::addRecentFile(const fs::path& file) {
    const QString name = fromPath(fs::absolute(file).lexically_normal());
    changeRecentFiles([&](QStringList& files) {
        files.removeAll(name);
        files.prepend(name);
    });
}

void Preferences::forgetRecentFile(const fs::path& file) {
    changeRecentFiles([&](QStringList& files) { files.removeAll(fromPath(file)); });
}

void Preferences::forgetRecentFiles() {
    changeRecentFiles([](QStringList& files) { files.clear(); });
}

} // namespace fxsleuth::app

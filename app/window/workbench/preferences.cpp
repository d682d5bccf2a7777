#include "app/window/workbench/preferences.h"

#include "app/window/workbench/paths.h"
#include "core/support/error.h"
#include "viewers/theme.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>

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

void Preferences::keepIn(const fs::path& file) {
    m_file = file;
    read();
}

void Preferences::read() {
    std::error_code ignored;
    if (!fs::exists(m_file, ignored))
        return;
    QFile file(m_file);
    if (!fs::is_regular_file(m_file, ignored) || !file.open(QFile::ReadOnly)) {
        stopStoring(m_file.string() + " cannot be read; check its permissions");
        return;
    }
    const QJsonObject stored = QJsonDocument::fromJson(file.read(kMaxFileSize)).object();
    const int version = stored.value("version").toInt();
    if (version > kVersion) {
        stopStoring(m_file.string() +
                    " is from a newer fxsleuth, and stays as it is; update fxsleuth to use it");
    } else if (version < kVersion) {
        setDamagedFileAside();
    } else {
        m_values = stored;
        // Whoever made it read-only wants it to stay so, and needs no reminder.
        if (!file.permissions().testFlag(QFile::WriteOwner))
            m_file.clear();
    }
}

void Preferences::setDamagedFileAside() {
    const fs::path kept = unusedName(m_file, ".damaged");
    std::error_code error;
    fs::rename(m_file, kept, error);
    if (error) {
        stopStoring(m_file.string() + " is damaged; mend or remove it");
        return;
    }
    m_onTrouble(viewers::displayText(
        fmt::format("{} was damaged, so a new one is begun. The old one is beside it, as {}.",
                    m_file.string(), kept.filename().string())));
}

void Preferences::stopStoring(const std::string& why) {
    m_file.clear();
    m_onTrouble(
        "Theme, layout, editor and recent files will not be remembered: " + viewers::displayText(why) + ".");
}

/// Starts from the file as it is now, so that what another window changed meanwhile is kept.
void Preferences::change(const std::function<void()>& edit) {
    read();
    edit();
    m_values["version"] = kVersion;
    if (m_file.empty())
        return;
    try {
        createFolder(m_file.parent_path());
        // The event loop must not wait for the disk, and a file that a power cut damages is harmless.
        AtomicFile file(m_file, AtomicFile::Durability::Scratch);
        file.write(QJsonDocument(m_values).toJson().toStdString());
        file.commit();
    } catch (const Error& error) {
        stopStoring(error.what());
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

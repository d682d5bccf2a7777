#pragma once

#include "core/support/files.h"

#include <QJsonObject>
#include <QObject>

namespace fxsleuth::app {

/// What the window remembers from one run to the next. If its file cannot be used, they last as
/// long as the window.
class Preferences : public QObject {
    Q_OBJECT

public:
    using TroubleHandler = std::function<void(const QString& text)>;

    explicit Preferences(TroubleHandler onTrouble) : m_onTrouble(std::move(onTrouble)) {}
    /// Reads that file, and writes each change to it. With an empty path, they stay in memory.
    void keepIn(const fs::path& file);

    QString text(const QString& key) const { return m_values.value(key).toString(); }
    void setText(const QString& key, const QString& value);
    QByteArray bytes(const QString& key) const { return QByteArray::fromBase64(text(key).toLatin1()); }
    void setBytes(const QString& key, const QByteArray& value) { setText(key, value.toBase64()); }

    /// The latest comes first.
    std::vector<fs::path> recentFiles() const;
    void addRecentFile(const fs::path& file);
    void forgetRecentFile(const fs::path& file);
    void forgetRecentFiles();

Q_SIGNALS:
    void recentFilesChanged();

private:
    void read();
    void setDamagedFileAside();
    void stopStoring(const std::string& why);
    void change(const std::function<void()>& edit);
    void changeRecentFiles(const std::function<void(QStringList&)>& edit);

    TroubleHandler m_onTrouble;
    /// Empty if there is none for us to write.
    fs::path m_file;
    QJsonObject m_values;
};

} // namespace fxsleuth::app

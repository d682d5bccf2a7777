#pragma once

#include "core/support/files.h"

#include <mutex>
#include <optional>
#include <stop_token>

namespace fxsleuth::app {

/// Changes whenever a file is written or replaced.
struct FileStamp {
    uint64_t inode = 0;
    int64_t size = 0;
    int64_t seconds = 0;
    int64_t nanoseconds = 0;

    bool operator==(const FileStamp&) const = default;
};

/// Empty unless there is a regular file.
std::optional<FileStamp> stampOf(const fs::path& file);

/// The digest of a file as it was at one moment, worked out once, by whichever thread asks first.
class FileVersion {
public:
    FileVersion(fs::path path, std::optional<FileStamp> stamp) : m_path(std::move(path)), m_stamp(stamp) {}
    explicit FileVersion(const fs::path& path) : FileVersion(path, stampOf(path)) {}

    const fs::path& path() const { return m_path; }
    const std::optional<FileStamp>& stamp() const { return m_stamp; }
    /// Empty if that version could not be read before it went. Throws Cancelled.
    std::string digest(const std::stop_token& stop);

private:
    const fs::path m_path;
    const std::optional<FileStamp> m_stamp;
    std::mutex m_mutex;
    std::optional<std::string> m_digest;
};

/// How a session names a file.
struct FileReference {
    fs::path path;
    /// From the session's folder.
    fs::path relativePath;
    std::string digest;
};

FileReference referTo(FileVersion& file, const fs::path& session, const std::stop_token& stop);

struct FoundFile {
    /// Empty if there is no such file.
    fs::path path;
    std::optional<FileStamp> stamp;
    bool isSame = false;
};

/// The first of the places that has those very contents, or else the first that has a file at all.
FoundFile findAmong(const std::vector<fs::path>& places, const std::string& digest,
                    const std::stop_token& stop);
/// Where to look. Beside the session comes first, so that a copied folder stands by itself.
std::vector<fs::path> placesOf(const FileReference& file, const fs::path& session);

} // namespace fxsleuth::app

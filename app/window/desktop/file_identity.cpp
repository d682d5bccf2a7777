#include "app/window/desktop/file_identity.h"

#include "core/support/error.h"
#include "minifier/trials/digest.h"

#include <sys/stat.h>

#include <fstream>

namespace fxsleuth::app {
namespace {

/// Part of the session format.
constexpr std::streamsize kBlockSize = 4 << 20;

/// Reads by blocks, which can be cancelled, and keeps a large file out of our memory.
std::string digestOfBlocks(const fs::path& path, const std::stop_token& stop) {
    std::ifstream file(path, std::ios::binary);
    std::string block(kBlockSize, '\0');
    std::string digests;
    while (file.read(block.data(), kBlockSize).gcount() > 0) {
        throwIfCancelled(stop);
        digests += minifier::digestOf(bytesOf(block).first(file.gcount()));
    }
    return file.eof() ? minifier::digestOf(bytesOf(digests)) : "";
}

/// With no links in it, as only then does ".." mean what it seems to.
fs::path realFolderOf(const fs::path& file) {
    const fs::path folder = fs::absolute(file).parent_path();
    std::error_code error;
    const fs::path real = fs::weakly_canonical(folder, error);
    return error ? folder : real;
}

} // namespace

std::optional<FileStamp> stampOf(const fs::path& file) {
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    return FileStamp{status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

std::string FileVersion::digest(const std::stop_token& stop) {
    const std::lock_guard lock(m_mutex);
    if (!m_digest) {
        const auto isStillThere = [this] { return m_stamp && stampOf(m_path) == m_stamp; };
        const std::string digest = isStillThere() ? digestOfBlocks(m_path, stop) : "";
        m_digest = isStillThere() ? digest : "";
    }
    return *m_digest;
}

FileReference referTo(FileVersion& file, const fs::path& session, const std::stop_token& stop) {
    if (file.path().empty())
        return {};
    const fs::path path = realFolderOf(file.path()) / file.path().filename();
    return {path, path.lexically_relative(realFolderOf(session)), file.digest(stop)};
}

FoundFile findAmong(const std::vector<fs::path>& places, const std::string& digest,
                    const std::stop_token& stop) {
    FoundFile other;
    for (const fs::path& place : places) {
        FileVersion file(place);
        if (!file.stamp() || file.stamp() == other.stamp)
            continue;
        if (!digest.empty() && file.digest(stop) == digest)
            return {place, file.stamp(), true};
        if (other.path.empty())
            other = {place, file.stamp(), false};
    }
    return other;
}

std::vector<fs::path> placesOf(const FileReference& file, const fs::path& session) {
    if (file.path.empty())
        return {};
    const fs::path folder = realFolderOf(session);
    return {(folder / file.relativePath).lexically_normal(), file.path, folder / file.path.filename()};
}

} // namespace fxsleuth::app

#include "core/support/claimed_folder.h"

#include "core/support/full_disk.h"

#include <sys/file.h>

#include <fcntl.h>

namespace fxsleuth {

ClaimedFolder::ClaimedFolder(fs::path path) : m_path(std::move(path)) {
    std::error_code ignored;
    for (fs::path folder = m_path.lexically_normal();
         folder.has_relative_path() && !fs::exists(folder, ignored); folder = folder.parent_path())
        m_created.push_back(folder);
    createFolder(m_path);
    // A lock on the folder itself needs no file and no space. A file system that has none goes without.
    m_lock = FileDescriptor(::open(m_path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const bool isTaken = ::flock(m_lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (isTaken || !fs::exists(m_path, ignored)) {
        throw Error("another fxsleuth is writing to the folder {}; wait for it to end, or choose another",
                    m_path.string());
    }
    fs::remove_all(m_path / kStagingName, ignored);
}

ClaimedFolder::~ClaimedFolder() {
    for (const fs::path& folder : m_created)
        ::rmdir(folder.c_str());
}

StagingFolder::StagingFolder(const ClaimedFolder& parent) : m_path(parent.path() / kStagingName) {
    std::error_code error;
    fs::create_directory(m_path, error);
    if (error)
        failToWriteTo(parent.path(), error);
}

StagingFolder::~StagingFolder() {
    std::error_code leftToTheNextRun;
    fs::remove_all(m_path, leftToTheNextRun);
}

} // namespace fxsleuth

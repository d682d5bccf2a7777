#pragma once

#include "core/support/files.h"

namespace fxsleuth {

/// An output folder that no other run on this machine writes to, until this object or this process ends.
class ClaimedFolder {
public:
    /// Creates it, and clears what a killed run was staging. Throws Error, also if another run has it.
    explicit ClaimedFolder(fs::path path);
    ClaimedFolder(const ClaimedFolder&) = delete;
    ClaimedFolder& operator=(const ClaimedFolder&) = delete;
    /// Removes the folders that it created, if they are still empty.
    ~ClaimedFolder();

    const fs::path& path() const { return m_path; }

private:
    fs::path m_path;
    std::vector<fs::path> m_created;
    FileDescriptor m_lock;
};

/// Where files wait until all of them are written. It is inside their folder, so moving them takes no space.
class StagingFolder {
public:
    /// Throws Error.
    explicit StagingFolder(const ClaimedFolder& parent);
    StagingFolder(const StagingFolder&) = delete;
    StagingFolder& operator=(const StagingFolder&) = delete;
    ~StagingFolder();

    const fs::path& path() const { return m_path; }

private:
    fs::path m_path;
};

} // namespace fxsleuth

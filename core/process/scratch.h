#pragma once

#include "core/support/files.h"

namespace fxsleuth {

/// A new, empty folder for temporary files. It goes with this object, or with this process however that ends.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const fs::path& path() const { return m_path; }

private:
    fs::path m_path;
};

} // namespace fxsleuth

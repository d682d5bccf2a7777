#include "core/process/scratch.h"

#include "core/process/janitor.h"
#include "core/support/full_disk.h"

#include <atomic>

namespace fxsleuth {

ScratchFolder::ScratchFolder() {
    static std::atomic<size_t> counter = 0;
    m_path = janitor::scratchRoot() / std::to_string(counter++);
    std::error_code error;
    fs::create_directory(m_path, error);
    throwIfDiskIsFull(error.value(), m_path);
    if (error) {
        throw Error("cannot create the temporary folder {}: {}; set TMPDIR to a writable folder",
                    m_path.string(), error.message());
    }
}

ScratchFolder::~ScratchFolder() {
    std::error_code leftToTheJanitor;
    fs::remove_all(m_path, leftToTheJanitor);
}

} // namespace fxsleuth

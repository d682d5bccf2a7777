#include "core/process/scratch.h"

#include "core/process/janitor.h"
#include "core/support/error.h"

#include <atomic>

namespace fxsleuth {

ScratchFolder::ScratchFolder() {
    static std::atomic<size_t> counter = 0;
    m_path = janitor::scratchRoot() / std::to_string(counter++);
    std::error_code error;
    fs::create_directory(m_path, error);
    if (error) {
        throw Error("cannot create the temporary folder {}: {}; free some space, or set TMPDIR",
                    m_path.string(), error.message());
    }
}

ScratchFolder::~ScratchFolder() {
    std::error_code leftToTheJanitor;
    fs::remove_all(m_path, leftToTheJanitor);
}

} // namespace fxsleuth

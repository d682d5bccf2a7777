#include "core/converter/artifact_file.h"

#include "core/support/error.h"

#include <algorithm>
#include <deque>

namespace fxsleuth {

void refuseToOverwrite(std::initializer_list<fs::path> inputs, const fs::path& output) {
    for (const fs::path& input : inputs) {
        std::error_code ignored;
        if (fs::equivalent(input, output, ignored))
            throw Error("cannot write {}: it is an input of this command; choose another name",
                        output.string());
    }
}

std::vector<fs::path> storeArtifact(const Artifact& artifact, const fs::path& output, AtomicFile& file) {
    std::error_code ignored;
    if (fs::equivalent(artifact.path, output, ignored))
        return {};
    file.write(mapFile(artifact.path).bytes());
    std::vector<fs::path> dataFiles;
    // All are written before any replaces an earlier one, so that a full disk mixes no two conversions.
    std::deque<AtomicFile> written;
    for (const fs::path& data : artifact.dataFiles)
        written.emplace_back(dataFiles.emplace_back(output.parent_path() / data.filename()))
            .write(mapFile(data).bytes());
    std::ranges::for_each(written, &AtomicFile::commit);
    file.commit();
    return dataFiles;
}

} // namespace fxsleuth

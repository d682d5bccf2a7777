#include "core/support/error.h"
#include "core/support/files.h"
#include "tests/fuzz/targets.h"

#include <algorithm>

// libFuzzer's entry points. The last argument is the corpus folder, whose name picks the target.
namespace {

const fxsleuth::fuzz::Target* chosenTarget = nullptr;

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    using namespace fxsleuth;
    const fs::path last = (*argv)[*argc - 1];
    const bool isReplay = fs::is_regular_file(last);
    const fs::path corpus = isReplay ? last.parent_path() : last;
    const auto targets = fuzz::allTargets();
    const auto found = std::ranges::find(targets, corpus.filename().string(), &fuzz::Target::name);
    if (found == targets.end())
        throw Error("{} is not named after a fuzz target", corpus.string());
    chosenTarget = &*found;
    if (!isReplay) {
        createFolder(corpus);
        int count = 0;
        for (const std::string& seed : chosenTarget->seeds())
            writeFile(corpus / fmt::format("seed-{}", count++), seed);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, size_t size) {
    try {
        chosenTarget->run(fxsleuth::Buffer({}, {data, size}));
        return 0;
    } catch (const fxsleuth::Error&) {
        return 0;
    }
}

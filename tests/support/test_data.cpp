#include "tests/support/test_data.h"

#include <fmt/format.h>

namespace fxsleuth::test {

std::filesystem::path featureProgram(std::string_view name, std::string_view torchVersion) {
    return fmt::format("{}/tests/data/pt2/torch-{}/{}.pt2", SOURCE_FOLDER, torchVersion, name);
}

std::filesystem::path artifactFile(std::string_view fileName) {
    return fmt::format("{}/tests/data/artifacts/{}", SOURCE_FOLDER, fileName);
}

std::filesystem::path corpusFile(std::string_view fileName) {
    return fmt::format("{}/build/corpus/{}", SOURCE_FOLDER, fileName);
}

} // namespace fxsleuth::test

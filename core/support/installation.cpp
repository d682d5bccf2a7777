#include "core/support/installation.h"

namespace fxsleuth::installation {
namespace {

const std::filesystem::path& programFolder() {
    static const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    return folder;
}

} // namespace

std::string_view version() {
    return FXSLEUTH_VERSION;
}

std::filesystem::path program(std::string_view name) {
    return programFolder() / name;
}

std::filesystem::path tool(std::string_view name) {
    return std::filesystem::path(FXSLEUTH_ENV) / "bin" / name;
}

std::filesystem::path resource(std::string_view relativePath) {
    return programFolder().parent_path() / "share" / "fxsleuth" / relativePath;
}

} // namespace fxsleuth::installation

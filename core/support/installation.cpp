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
    const std::filesystem::path link = programFolder().parent_path() / "libexec" / "fxsleuth" / name;
    // A Python finds its packages from the path that started it. Without a link, the error names where it
    // belongs.
    std::error_code error;
    const std::filesystem::path target = std::filesystem::read_symlink(link, error);
    return error ? link : (link.parent_path() / target).lexically_normal();
}

std::filesystem::path resource(std::string_view relativePath) {
    return programFolder().parent_path() / "share" / "fxsleuth" / relativePath;
}

} // namespace fxsleuth::installation

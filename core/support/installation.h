#pragma once

#include <filesystem>
#include <string_view>

/// Where the parts of this copy of fxsleuth are. No environment needs to be activated.
namespace fxsleuth::installation {

std::string_view version();

/// One of our own programs, which sit beside the running one.
std::filesystem::path program(std::string_view name);

/// `python` or `dot`, of the environment that has our libraries. Links in libexec/fxsleuth name them.
std::filesystem::path tool(std::string_view name);

/// A file or folder of `resources`, which is installed as share/fxsleuth.
std::filesystem::path resource(std::string_view relativePath);

} // namespace fxsleuth::installation

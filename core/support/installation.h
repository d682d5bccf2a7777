#pragma once

#include <filesystem>
#include <string_view>

/// Where the parts of this copy of fxsleuth are. No environment needs to be activated.
namespace fxsleuth::installation {

std::string_view version();

/// One of our own programs, which sit beside the running one.
std::filesystem::path program(std::string_view name);

/// A program of the environment that we were built against, such as `python` or `dot`.
std::filesystem::path tool(std::string_view name);

/// A file or folder under `resources`.
std::filesystem::path resource(std::string_view relativePath);

} // namespace fxsleuth::installation

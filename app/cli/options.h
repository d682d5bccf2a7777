#pragma once

#include "minifier/settings.h"

namespace fxsleuth::cli {

/// What the command line asks for. Each command reads the fields that it has options for.
struct Options {
    /// Carries it out, and returns the exit code.
    int (*command)(const Options&) = nullptr;
    fs::path file;
    OpenOptions open;
    /// Also the converter, tolerance and timeout of the commands that do not minify.
    minifier::HuntSettings settings;
    /// Lists of nodes as they were given. Only the model can turn them into those of `settings`.
    std::string within;
    std::string pinned;
    fs::path output;
    fs::path stagesFolder;
    fs::path screenshot;
    /// Width and height; by default the window's own.
    std::optional<std::pair<int, int>> windowSize;
    /// "light" or "dark"; by default the window's own.
    std::string theme;
    fs::path artifact;
    std::vector<std::string> convertersToInstall;
    Failure::Kind searchUntil = Failure::Kind::Convert;
    bool perNode = false;
    bool json = false;
};

/// Empty if it has answered --help or --version. Throws Error for bad usage.
std::optional<Options> parseOptions(int argc, const char* const* argv);

} // namespace fxsleuth::cli

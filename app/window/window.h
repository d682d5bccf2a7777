#pragma once

#include "minifier/settings.h"

namespace fxsleuth::app {

struct WindowOptions {
    fs::path file; ///< Empty opens the window with no model.
    OpenOptions open;
    /// The converter, tolerance and timeout to start with.
    minifier::HuntSettings settings;
    /// If set, the window saves a picture of itself once it has loaded and converted, and closes.
    fs::path screenshot;
    /// If set, it is compared with the model in place of a conversion.
    fs::path artifact;
    /// In place of the remembered ones: the width and height, and "light" or "dark".
    std::optional<std::pair<int, int>> size;
    std::string theme;
};

/// Shows the window until it is closed, and returns the exit code. Throws Error if there is no display.
int runWindow(const WindowOptions& options);

} // namespace fxsleuth::app

#include "app/window/window.h"

#include "app/cli/commands.h"
#include "app/cli/files.h"
#include "core/converter/registry.h"

namespace fxsleuth::cli {

int windowCommand(const Options& options) {
    makeConverter(options.settings.converter); // Bad usage is answered here, not in the window.
    options.open.operators.resolved();         // Likewise a missing library or module file.
    refuseToOverwriteInputs(options, options.screenshot);
    return app::runWindow({.file = options.file,
                           .open = options.open,
                           .settings = options.settings,
                           .screenshot = options.screenshot,
                           .artifact = options.artifact,
                           .size = options.windowSize,
                           .theme = options.theme});
}

} // namespace fxsleuth::cli

#pragma once

#include "app/window/desktop/session_file.h"

/// The code that a session names: in its own settings, and under each key "settings" in its parts.
namespace fxsleuth::app {

/// Makes its paths absolute, so that they mean the same from any folder. Throws Error for damaged settings.
void anchorCode(SavedSession& session);
void anchorCodeIn(SavedPart& part);

/// Everything in it that would run, or could name something to run, each once: "Python: /opt/env/bin/python".
std::vector<std::string> codeNamedBy(SavedSession session);
void leaveOutCode(SavedSession& session);

} // namespace fxsleuth::app

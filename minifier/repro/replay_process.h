#pragma once

#include "core/process/child.h"
#include "core/process/scratch.h"

namespace fxsleuth::minifier {

/// A Python that imports some modules, waits for one script, and runs that as its main program.
class ReplayProcess {
public:
    /// Returns at once. `python` is the interpreter with its options. Throws Error.
    ReplayProcess(Command python, const std::vector<std::string>& modules);

    struct Ending {
        Exit exit;
        /// Both streams, as a terminal would show them.
        std::string output;
    };

    /// Can be called once. The script also finds modules in `folders`. Throws Cancelled.
    Ending run(const fs::path& script, const std::vector<fs::path>& folders, const Limits& limits);

private:
    Command commandFor(Command python, const std::vector<std::string>& modules) const;

    ScratchFolder m_temporary;
    Channel m_socket = makeSocketPair();
    OutputPipe m_output;
    Child m_child;
};

} // namespace fxsleuth::minifier

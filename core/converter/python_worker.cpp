#include "core/converter/python_worker.h"

#include "core/support/installation.h"

namespace fxsleuth {

Command pythonWorkerCommand(const fs::path& python, const std::string& name, bool isUsers) {
    std::vector<std::string> arguments{python.empty() ? installation::tool("python") : python};
    // PYTHONPATH and the user's site-packages belong to the user's environment, not to ours.
    if (python.empty() || !isUsers)
        arguments.emplace_back("-I");
    // Write no bytecode into an environment, lose no log in a crash, and read paths alike in every locale.
    arguments.insert(arguments.end(),
                     {"-B", "-u", "-X", "utf8", installation::resource("python/start_worker.py"), name});
    return {.arguments = std::move(arguments)};
}

} // namespace fxsleuth

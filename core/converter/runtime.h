#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Runs artifacts in a warm process. Each run loads the file anew, so no state outlasts it.
class Runtime {
public:
    virtual ~Runtime() = default;

    virtual void warmUp() = 0;
    virtual std::map<std::string, std::string> versions(const Limits& limits) = 0;
    virtual Execution run(const fs::path& artifact, const RunRequest& request, const Limits& limits) = 0;
    /// The plainer ways of running the artifact, if there are any.
    virtual std::vector<Rung> climb(const fs::path& artifact, const RunRequest& request,
                                    const Limits& limits) = 0;
};

/// Sends a `run` request to a Python worker that has only NumPy's types. `subject` is who might be lost.
Execution runWithNumPy(Worker& worker, std::string_view subject, const fs::path& artifact, RunRequest request,
                       const Json& extra, const Limits& limits);

} // namespace fxsleuth

#include "core/converter/litert_runtime.h"

#include "core/converter/messages.h"
#include "core/converter/python_worker.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {
namespace {

Execution runOn(Worker& worker, const fs::path& artifact, const RunRequest& request, bool isDelegated,
                const Limits& limits) {
    return runWithNumPy(worker, "the LiteRT runtime", artifact, request, {{"delegated", isDelegated}},
                        limits);
}

} // namespace

LiteRtRuntime::LiteRtRuntime(const fs::path& python, bool isUsers)
    : m_worker("the LiteRT runtime", pythonWorkerCommand(python, "litert_runtime", isUsers)) {}

std::map<std::string, std::string> LiteRtRuntime::versions(const Limits& limits) {
    return messages::askVersions(m_worker, limits);
}

Execution LiteRtRuntime::run(const fs::path& artifact, const RunRequest& request, const Limits& limits) {
    return runOn(m_worker, artifact, request, true, limits);
}

Rung LiteRtRuntime::runWithoutDelegate(const fs::path& artifact, const RunRequest& request,
                                       const Limits& limits) {
    return {"artifact without the delegate", runOn(m_worker, artifact, request, false, limits)};
}

std::vector<Rung> LiteRtRuntime::climb(const fs::path& artifact, const RunRequest& request,
                                       const Limits& limits) {
    return {runWithoutDelegate(artifact, request, limits)};
}

} // namespace fxsleuth

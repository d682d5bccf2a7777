#include "core/converter/litert_runtime.h"

#include "core/converter/messages.h"
#include "core/converter/python_worker.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {
namespace {

/// Widens, exactly, the types that NumPy lacks.
Tensor forNumPy(const Tensor& tensor) {
    const DType dtype = tensor.dtype();
    const bool isFloat8 = isFloating(dtype) && sizeOf(dtype) == 1;
    if (!isFloat8 && dtype != DType::BFloat16 && dtype != DType::Complex32)
        return tensor.contiguous();
    return {isComplex(dtype) ? DType::Complex128 : DType::Float64, tensor.shape(),
            Buffer::owning(tensor.toDoubles())};
}

Execution runOn(Worker& worker, const fs::path& artifact, RunRequest request, bool isDelegated,
                const Limits& limits) {
    for (Tensor& input : request.inputs)
        input = forNumPy(input);
    return messages::runArtifact(worker, "the LiteRT runtime", artifact, request,
                                 {{"delegated", isDelegated}}, limits);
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

} // namespace fxsleuth

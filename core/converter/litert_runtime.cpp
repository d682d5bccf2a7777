#include "core/converter/litert_runtime.h"

#include "core/converter/messages.h"
#include "core/converter/python_worker.h"
#include "core/process/data_transfer.h"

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

} // namespace

LiteRtRuntime::LiteRtRuntime(const fs::path& python)
    : m_worker("the LiteRT runtime", pythonWorkerCommand(python, "litert_runtime")) {}

std::map<std::string, std::string> LiteRtRuntime::versions(const Limits& limits) {
    return messages::askVersions(m_worker, limits);
}

Execution LiteRtRuntime::run(const fs::path& artifact, const std::vector<Tensor>& inputs,
                             const Limits& limits) {
    const ScratchFolder folder;
    std::vector<Datum> data;
    data.reserve(inputs.size());
    for (const Tensor& input : inputs)
        data.emplace_back(forNumPy(input));
    const Json request{{"command", "run"},
                       {"artifact", artifact.string()},
                       {"inputs", exportData(data, folder.path() / "inputs")},
                       {"outputs_file", (folder.path() / "outputs").string()}};
    try {
        const Json reply = m_worker.call(request, limits);
        if (reply.contains("failure"))
            return {.failure = messages::decodeFailure(reply["failure"], Failure::Kind::Run, m_worker.log())};
        return {.outputs = tensorsIn(importData(reply.at("outputs")))};
    } catch (const WorkerLost& lost) {
        return {.failure = messages::failureOf(lost, "the LiteRT runtime", Failure::Kind::Run, "run")};
    }
}

} // namespace fxsleuth

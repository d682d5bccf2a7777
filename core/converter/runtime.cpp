#include "core/converter/runtime.h"

#include "core/converter/messages.h"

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

Execution runWithNumPy(Worker& worker, std::string_view subject, const fs::path& artifact, RunRequest request,
                       const Json& extra, const Limits& limits) {
    for (Tensor& input : request.inputs)
        input = forNumPy(input);
    return messages::runArtifact(worker, subject, artifact, request, extra, limits);
}

} // namespace fxsleuth

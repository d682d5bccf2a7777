#include "core/torch/reference_service.h"

#include "core/model/model.h"
#include "core/process/data_transfer.h"
#include "core/support/error.h"
#include "core/torch/operators.h"
#include "core/torch/recorder.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::libtorch {

Json serveRun(const Json& request) {
    const Model model = Model::fromRequest(request.at("model"));
    const std::vector<Datum>& inputs = model.inputs();
    std::vector<Datum> outputs;
    try {
        outputs = runGraph(model.graph(), inputs);
    } catch (const Error& error) {
        return {{"failure", error.what()}};
    }
    std::vector<Datum> userOutputs;
    for (size_t i = 0; i < outputs.size(); ++i) {
        const auto* tensor = std::get_if<Tensor>(&outputs[i]);
        if (model.graph().outputs[i].isForUser())
            userOutputs.push_back(tensor != nullptr ? tensor->trimmed() : outputs[i]);
    }
    return {{"outputs", exportData(userOutputs, request.at("file").get<std::string>())}};
}

Json serveRecord(const Json& request, bool seeds) {
    const Model model = Model::fromRequest(request.at("model"));
    const std::vector<Datum>& inputs = model.inputs();
    RecordingWriter writer(request.at("file").get<std::string>());
    try {
        recordProgram(model.program(), inputs, seeds, writer);
    } catch (const Error& error) {
        return {{"failure", error.what()}};
    }
    return {{"recording", writer.finish()}};
}

} // namespace fxsleuth::libtorch

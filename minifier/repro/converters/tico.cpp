#include "minifier/repro/converters/calls.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kListOperators =
    R"py(names = {code: name for name, code in vars(circle.BuiltinOperator.BuiltinOperator).items() if name.isupper()}
root = circle.Model.Model.GetRootAs(circle_model.circle_binary, 0)
graph = root.Subgraphs(0)
codes = [root.OperatorCodes(graph.Operators(i).OpcodeIndex()) for i in range(graph.OperatorsLength())]
operators = ["circle." + names[code.BuiltinCode() or code.DeprecatedBuiltinCode()] for code in codes])py";

constexpr std::string_view kQuantisedRun = R"py(def quantisation(index):
    found = graph.Tensors(index).Quantization()
    return (found.Scale(0), found.ZeroPoint(0)) if found and found.ScaleLength() == 1 else (0, 0)


graph = circle.Model.Model.GetRootAs(circle_model.circle_binary, 0).Subgraphs(0)
ports = session.get_inputs_tensorinfo()
results = session.infer([stored(x, ports[i].dtype, *quantisation(graph.Inputs(i))) for i, x in enumerate(inputs)])
outputs = [real(array, *quantisation(graph.Outputs(i))) for i, array in enumerate(results)])py";

bool hasFixedInputs(const Graph& graph) {
    return std::ranges::none_of(graph.userInputs(), [&](const Input* input) {
        return !input->literal && graph.typeOf(input->name).symbolic != nullptr;
    });
}

void addRun(Calls& calls) {
    calls.addImport("from onert import infer");
    calls.addTemporaryArtifact("repro.circle");
    calls.add("circle_model.save(artifact)\nsession = infer.session(artifact)");
    const bool mayTakeBytes =
        calls.isQuantised() || std::ranges::count(calls.inputs(), DType::UInt8, &Tensor::dtype) > 0;
    if (mayTakeBytes && hasFixedInputs(calls.draft.culprit.model.graph()))
        calls.add("session._update_inputs_tensorinfo = lambda _: None  # It cannot set the shape of a uint8 "
                  "input.");
    if (!calls.isQuantised()) {
        calls.add("outputs = session.infer([x.contiguous().numpy() for x in inputs])");
        return;
    }
    calls.addImport("from circle_schema import circle");
    addPortQuantisation(calls);
    calls.add(kQuantisedRun);
}

} // namespace

void callTico(Calls& calls) {
    calls.addImport("import tico");
    if (!calls.options.empty())
        calls.add("config = tico.get_default_config()");
    for (const ConverterOption& option : calls.options)
        calls.add(fmt::format("config.set({}, {})", stringSource(option.key), option.source));
    calls.add(fmt::format("circle_model = tico.convert_from_exported_program(program{})",
                          calls.options.empty() ? "" : ", config=config"));
    if (calls.goal == Calls::Goal::Run)
        addRun(calls);
    if (calls.goal == Calls::Goal::ListOperators) {
        calls.addImport("from circle_schema import circle");
        calls.add(kListOperators);
    }
}

} // namespace fxsleuth::minifier

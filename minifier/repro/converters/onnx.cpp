#include "minifier/repro/converters/calls.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

/// The exporter makes them real, with a last axis of two.
std::vector<size_t> complexOutputsOf(const Graph& graph) {
    std::vector<size_t> places;
    size_t place = 0;
    for (const Output& output : graph.outputs) {
        const auto* value = output.value.as<ValueRef>();
        if (!output.isForUser() || value == nullptr)
            continue;
        if (isComplex(graph.typeOf(value->name).dtype))
            places.push_back(place);
        ++place;
    }
    return places;
}

void addRun(Calls& calls) {
    const bool isDense = std::ranges::all_of(calls.inputs(), &Tensor::isContiguous);
    calls.add(
        fmt::format("outputs = onnx_program(*{})", isDense ? "inputs" : "(x.contiguous() for x in inputs)"));
    if (const auto places = complexOutputsOf(calls.draft.culprit.model.graph()); !places.empty()) {
        calls.add(fmt::format(
            "outputs = [torch.view_as_complex(y) if i in [{}] else y for i, y in enumerate(outputs)]",
            fmt::join(places, ", ")));
    }
}

} // namespace

void callOnnx(Calls& calls) {
    const auto externalData = calls.takeOption("external_data");
    // Before torch 2.7 the exporter does not optimise unless it is told to.
    if (!calls.draft.result.release.isAtLeast(2, 7) &&
        std::ranges::count(calls.options, "optimize", &ConverterOption::key) == 0)
        calls.options.push_back({.key = "optimize", .source = "True"});
    calls.add(fmt::format("onnx_program = torch.onnx.export(program, (), dynamo=True, verbose=False{})",
                          calls.keywordArguments()));
    switch (calls.goal) {
    case Calls::Goal::Convert:
        calls.addTemporaryArtifact("repro.onnx");
        calls.add(fmt::format("onnx_program.save(artifact{})",
                              externalData ? ", external_data=" + externalData->source : ""));
        break;
    case Calls::Goal::Run: addRun(calls); break;
    case Calls::Goal::ListOperators:
        calls.add(
            R"py(operators = [f"{node.domain or 'onnx'}.{node.op_type}" for node in onnx_program.model.graph.all_nodes()])py");
        break;
    }
}

} // namespace fxsleuth::minifier

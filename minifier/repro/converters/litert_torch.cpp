#include "minifier/repro/converters/calls.h"
#include "minifier/repro/module_source.h"

#include <algorithm>
#include <unordered_set>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kPlainPorts =
    R"py(feeds = {f"args_{i}": x.contiguous().numpy() for i, x in enumerate(inputs)}
results = runner(**{name: x.astype(runner.get_input_details()[name]["dtype"]) for name, x in feeds.items()})
outputs = [results[f"output_{i}"] for i in range(len(results))])py";

constexpr std::string_view kQuantisedPorts =
    R"py(ports = runner.get_input_details() | runner.get_output_details()
feeds = {f"args_{i}": x for i, x in enumerate(inputs)}
results = runner(**{n: stored(x, ports[n]["dtype"], *ports[n]["quantization"]) for n, x in feeds.items()})
outputs = [real(results[f"output_{i}"], *ports[f"output_{i}"]["quantization"]) for i in range(len(results))])py";

/// A .pt2 does not record its quantiser. A dynamic one quantises weights, but no activation in advance.
std::string guessQuantiser(const Calls& calls) {
    for (const Model& method : calls.draft.culprit.model.allMethods()) {
        std::unordered_set<std::string> activations;
        for (const Input* input : method.graph().userInputs())
            activations.insert(input->name);
        for (const Node& node : method.graph().nodes) {
            if (std::ranges::none_of(node.operands(),
                                     [&](const auto& name) { return activations.contains(name); }))
                continue;
            activations.insert(node.results.begin(), node.results.end());
            if (node.op.starts_with("quantized_decomposed.") && node.op.ends_with(".default"))
                return "static";
        }
    }
    return calls.isQuantised() ? "dynamic" : "none";
}

void addQuantConfig(Calls& calls, const std::string& package) {
    const auto pt2e = calls.takeOption("pt2e");
    const std::string mode = pt2e && pt2e->text != "None" ? pt2e->text : guessQuantiser(calls);
    if (const auto recipe = calls.takeOption("recipe"); recipe && recipe->text != "None") {
        calls.addImport(fmt::format("from {}.generative.quantize import quant_recipes", package));
        calls.add(isPlainName(recipe->text)
                      ? fmt::format("config = quant_recipes.{}()", recipe->text)
                      : fmt::format("config = getattr(quant_recipes, {})()", recipe->source));
    } else if (mode != "none") {
        calls.addImport(fmt::format("from {}.quantize import pt2e_quantizer, quant_config", package));
        calls.add(
            fmt::format("scheme = pt2e_quantizer.get_symmetric_quantization_config(is_dynamic={})\n"
                        "config = quant_config.QuantConfig(pt2e_quantizer=pt2e_quantizer.PT2EQuantizer()"
                        ".set_global(scheme))",
                        mode == "dynamic" ? "True" : "False"));
    } else {
        return;
    }
    calls.options.push_back({.key = "quant_config", .source = "config"});
}

void addConversion(Calls& calls, const std::string& package) {
    const auto dynamic = calls.takeOption("dynamic_shapes");
    const auto shapesOf = [&](const Model& method) -> std::string {
        const std::string shapes = dynamicShapesSource(method.program(), std::nullopt);
        return shapes.empty() || (dynamic && dynamic->text == "False") ? "" : ", dynamic_shapes=" + shapes;
    };
    if (!calls.draft.hasSeveralMethods()) {
        calls.add(fmt::format("edge_model = {}.convert(model, inputs{}{})", package,
                              shapesOf(calls.draft.culprit.model), calls.keywordArguments()));
        return;
    }
    std::string owner = package;
    for (const Model& method : calls.draft.culprit.model.allMethods()) {
        calls.add(fmt::format(
            "converter = {0}.signature({1}, programs[{1}].module(), programs[{1}].example_inputs[0]{2})",
            std::exchange(owner, "converter"), stringSource(method.program().method), shapesOf(method)));
    }
    const std::string keywords = calls.keywordArguments();
    calls.add(fmt::format("edge_model = converter.convert({})", keywords.empty() ? "" : keywords.substr(2)));
}

/// The converted model's own call neither narrows nor quantises what it is given, and fails after a recipe.
bool canCallDirectly(const Calls& calls) {
    const auto isNarrowed = [](const Tensor& input) { return sizeOf(input.dtype()) >= 8; };
    const bool hasConfig = std::ranges::count(calls.options, "quant_config", &ConverterOption::key) > 0;
    return !calls.isLoaded && !hasConfig && !calls.isQuantised() &&
           std::ranges::none_of(calls.inputs(), isNarrowed);
}

} // namespace

void callLiteRtTorch(Calls& calls) {
    const auto& versions = calls.draft.result.versions;
    const bool hasOldName = !versions.empty() && !versions.contains("litert-torch");
    const std::string package = hasOldName ? "ai_edge_torch" : "litert_torch";
    calls.addImport("import " + package);
    addQuantConfig(calls, package);
    addConversion(calls, package);
    if (calls.goal == Calls::Goal::Run && canCallDirectly(calls)) {
        const auto& outputs = calls.draft.culprit.model.graph().outputs;
        const bool hasOne = std::ranges::count_if(outputs, &Output::isForUser) == 1;
        calls.add(hasOne ? "outputs = [edge_model(*inputs)]" : "outputs = edge_model(*inputs)");
        return;
    }
    calls.addTemporaryArtifact("repro.tflite");
    calls.add("edge_model.export(artifact)");
    if (calls.goal == Calls::Goal::Convert)
        return;

    calls.addImport("from ai_edge_litert.interpreter import Interpreter");
    if (calls.goal == Calls::Goal::ListOperators) {
        calls.add(
            R"py(operators = ["tfl." + op["op_name"] for op in Interpreter(model_path=artifact)._get_ops_details()])py");
        return;
    }
    if (calls.isQuantised())
        addPortQuantisation(calls);
    calls.add(fmt::format(
        "runner = Interpreter(model_path=artifact).get_signature_runner({})",
        calls.draft.hasSeveralMethods() ? stringSource(calls.draft.failingMethod().program().method) : ""));
    calls.add(calls.isQuantised() ? kQuantisedPorts : kPlainPorts);
}

} // namespace fxsleuth::minifier

#include "core/support/text.h"
#include "minifier/repro/converters/calls.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kXnnpackPackage = "executorch.backends.xnnpack.partition";

/// The options that take names of Python objects, with what those are attributes of.
constexpr std::array kNamedObjects{std::pair{"preserve_ops", "torch.ops."},
                                   std::pair{"_core_aten_ops_exception_list", "torch.ops."},
                                   std::pair{"reinplace_extra_ops", "torch.ops."},
                                   std::pair{"config_precisions", "xnnpack_partitioner.ConfigPrecisionType."},
                                   std::pair{"configs", "config."}};

constexpr std::string_view kTagConstants = R"py(# Without this, a delegate's weights would stay in the .pte.
for each in {}:
    for node in each.graph.find_nodes(op="placeholder"):
        if node.name not in each.graph_signature.user_inputs:
            node.meta["custom"] = {{"delegate_constant_tag": "_default_external_constant"}})py";

/// The worker has checked that each name stands for something.
std::string namedObjectsSource(std::string text, std::string_view owner) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; }, ' ');
    std::vector<std::string> objects;
    for (const std::string_view name : split(text, ' ')) {
        if (!name.empty())
            objects.push_back(fmt::format("{}{}", owner, name));
    }
    return fmt::format("[{}]", fmt::join(objects, ", "));
}

/// The options GROUP.KEY as the arguments of a call.
std::string argumentsOf(const Calls& calls, const std::string& group) {
    std::vector<std::string> arguments;
    for (const ConverterOption& option : calls.options) {
        if (!option.key.starts_with(group + '.'))
            continue;
        const std::string key = option.key.substr(group.size() + 1);
        std::string value = option.text == "true" ? "True" : option.text == "false" ? "False" : option.source;
        for (const auto& [name, owner] : kNamedObjects) {
            if (key == name)
                value = namedObjectsSource(option.text, owner);
        }
        if (key == "configs")
            calls.addImport(fmt::format("from {} import config", kXnnpackPackage));
        arguments.push_back(keywordSource(key, value));
    }
    return fmt::to_string(fmt::join(arguments, ", "));
}

bool hasExternalConstants(const Calls& calls) {
    return argumentsOf(calls, "backend").find("external_constants=True") != std::string::npos;
}

/// An in-place operator may reach an input through views, which only the converter works out.
bool mayWriteToInputs(const Calls& calls) {
    const Model method = calls.draft.failingMethod();
    return std::ranges::count(method.graph().outputs, OutputKind::InputMutation, &Output::kind) > 0 ||
           calls.draft.hasNode([](const Node& node) { return shortOperatorName(node.op).ends_with('_'); });
}

void addRun(Calls& calls) {
    calls.addImport("from executorch.runtime import Runtime");
    std::string dataPath;
    if (hasExternalConstants(calls)) {
        calls.addTemporaryArtifact("_default_external_constant.ptd");
        calls.add("lowered.write_tensor_data_to_file(folder.name)");
        dataPath = ", data_path=artifact";
    }
    const Model method = calls.draft.failingMethod();
    const bool writes = mayWriteToInputs(calls);
    const bool needsCopies = writes || !std::ranges::all_of(calls.inputs(), &Tensor::isContiguous);
    calls.add(fmt::format("runnable = Runtime.get().load_program(lowered.buffer{})", dataPath));
    calls.add(
        fmt::format("method = runnable.load_method({})",
                    stringSource(calls.draft.hasSeveralMethods() ? method.program().method : "forward")));
    calls.add(
        fmt::format("outputs = method.execute({})", needsCopies ? "[x.clone() for x in inputs]" : "inputs"));
    if (writes) {
        calls.add(fmt::format("outputs = outputs[-{}:]  # Inputs that were changed come first.",
                              std::ranges::count_if(method.graph().outputs, &Output::isForUser)));
    }
}

void addCalls(Calls& calls, std::string_view partitionerArgument) {
    calls.addImport("from executorch import exir");
    if (calls.isQuantised()) {
        calls.draft.imports.standard.insert("import importlib");
        calls.addImport("import executorch.runtime");
        calls.add(
            R"py(importlib.import_module("executorch.kernels.quantized")  # They link to the runtime.)py");
    }
    const std::string compile = argumentsOf(calls, "compile");
    const std::string backend = argumentsOf(calls, "backend");
    calls.add(fmt::format("edge = exir.to_edge_transform_and_lower({}{}{})",
                          calls.draft.hasSeveralMethods() ? "programs" : "program", partitionerArgument,
                          compile.empty() ? "" : ", compile_config=exir.EdgeCompileConfig(" + compile + ")"));
    calls.add(fmt::format("lowered = edge.to_executorch({})",
                          backend.empty() ? "" : "exir.ExecutorchBackendConfig(" + backend + ")"));
    if (calls.goal == Calls::Goal::Run)
        addRun(calls);
    if (calls.goal == Calls::Goal::ListOperators) {
        calls.add(
            R"py(kernels = [op for plan in lowered.executorch_program.execution_plan for op in plan.operators]
operators = [f"{op.name}.{op.overload or 'default'}".replace("::", ".") for op in kernels])py");
    }
}

} // namespace

void callExecuTorch(Calls& calls) {
    addCalls(calls, "");
}

void callExecuTorchWithXnnpack(Calls& calls) {
    calls.addImport(fmt::format("from {} import xnnpack_partitioner", kXnnpackPackage));
    if (hasExternalConstants(calls))
        calls.add(
            fmt::format(kTagConstants, calls.draft.hasSeveralMethods() ? "programs.values()" : "[program]"));
    calls.add(fmt::format("partitioner = xnnpack_partitioner.XnnpackPartitioner({})",
                          argumentsOf(calls, "partitioner")));
    addCalls(calls, ", partitioner=[partitioner]");
}

} // namespace fxsleuth::minifier

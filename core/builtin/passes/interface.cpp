#include "core/builtin/passes/interface.h"

#include "core/builtin/file/writer.h"
#include "core/builtin/tfl/tfl.h"

namespace fxsleuth::builtin {

Values lowerControlFlow(const Call& call) {
    throw Error("control flow and regions such as {} are not supported", call.node.op);
}

/// LiteRT wants each output to be a tensor of its own that an operator writes.
void lowerInterface(Graph& graph, PassContext& context) {
    const Program& program = context.program;
    std::erase_if(graph.outputs, [&](const Output& output) {
        const auto* value = output.value.as<ValueRef>();
        return value == nullptr || !graph.typeOf(value->name).isTensor();
    });
    std::unordered_set<std::string> available;
    for (const Node& node : graph.nodes)
        available.insert(node.results.begin(), node.results.end());
    std::unordered_map<std::string, std::string> userNodes;
    for (const Node& node : program.graph.nodes) {
        for (const std::string& result : node.results)
            userNodes[result] = node.name;
    }

    const std::vector<std::string> names = tensorOutputNames(context.isBody ? graph : program.graph);
    Builder builder(graph, NamePool(graph));
    for (size_t i = 0; i < graph.outputs.size(); ++i) {
        const Value value = builder.value(graph.outputs[i].value.toValueName());
        if (available.erase(value.name) > 0)
            continue;
        Node source{.name = "output"};
        if (const auto found = userNodes.find(names.at(i)); found != userNodes.end() && !context.isBody)
            source.origins = {found->second};
        builder.setSource(source);
        graph.outputs[i].value = tfl::copy(value, value.shape);
    }
}

} // namespace fxsleuth::builtin

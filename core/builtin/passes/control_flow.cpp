#include "core/builtin/passes/control_flow.h"

#include "core/graph/bodies.h"

#include <algorithm>

namespace fxsleuth::builtin {

std::optional<ControlFlow> ControlFlow::of(const Node& node) {
    const bool isLoop = node.op == "higher_order.while_loop";
    if (!isLoop && node.op != "higher_order.cond")
        return std::nullopt;
    const std::vector<const Graph*> bodies = bodiesOf(node);
    require(operandCount(node) == 4 && bodies.size() == 2, "its arguments have an unknown form");
    ControlFlow flow{.predicate = isLoop ? Argument() : node.arguments[0].value,
                     .bodies = {*bodies[0], *bodies[1]},
                     .carried = isLoop ? node.arguments[2].value.toList() : ArgumentList(),
                     .shared = node.arguments[3].value.toList()};
    require(flow.isLoop() == isLoop, "it has no predicate");
    for (const Graph& body : flow.bodies) {
        require(body.userInputs().size() == flow.carried.size() + flow.shared.size(),
                "its operands do not match its bodies");
    }
    return flow;
}

void ControlFlow::storeIn(Node& node) && {
    const auto body = [&](size_t index, const char* role) {
        return Subgraph{fmt::format("{}_{}", node.name, role),
                        std::make_shared<const Graph>(std::move(bodies.at(index)))};
    };
    node.op = isLoop() ? "higher_order.while_loop" : "higher_order.cond";
    const ArgumentList arguments = isLoop()
                                       ? ArgumentList{body(0, "test"), body(1, "step"), carried, shared}
                                       : ArgumentList{predicate, body(0, "true"), body(1, "false"), shared};
    node.arguments.clear();
    for (const Argument& argument : arguments)
        node.arguments.push_back({"", argument, NamedArgument::Passing::Positional});
    node.resultGroups.clear();
    node.returnsBareResult.reset();
}

bool isControlFlow(const Node& node) {
    constexpr std::array kNames{"cond", "while_loop", "scan", "map_impl", "associative_scan"};
    return node.op.starts_with("higher_order.") && std::ranges::count(kNames, shortOperatorName(node.op)) > 0;
}

size_t operandCount(const Node& node) {
    return node.arguments.size() - (node.findArgument("mutated_arg_indices") != nullptr ? 1 : 0);
}

std::vector<Input>::iterator bodyInput(Graph& body, size_t position) {
    return body.inputs.begin() + (body.userInputs().at(position) - body.inputs.data());
}

Builder resumeBuilding(Graph& graph, const Node& source) {
    Builder builder(graph, NamePool(graph));
    for (Node& node : std::exchange(graph.nodes, {}))
        builder.append(std::move(node));
    builder.setSource(source);
    return builder;
}

Node definitionOf(const std::string& value, const std::string& op, const ArgumentList& arguments,
                  const Node& source) {
    return {.name = value,
            .op = op,
            .arguments = bindArguments(op, arguments),
            .results = {value},
            .origins = source.origins,
            .metadata = source.metadata};
}

} // namespace fxsleuth::builtin

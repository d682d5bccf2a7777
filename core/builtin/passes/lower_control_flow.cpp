#include "core/builtin/passes/lower_control_flow.h"

#include "core/builtin/passes/control_flow.h"

#include <algorithm>

namespace fxsleuth::builtin {

Values lowerControlFlow(const Call& call) {
    std::optional<ControlFlow> flow = ControlFlow::of(call.node);
    require(flow.has_value(), "there is no lowering of {} to LiteRT", call.node.op);
    std::vector<NamedArgument> arguments;
    std::vector<ValueType> types;
    const auto addOperand = [&](const Argument& operand) {
        arguments.push_back({"", operand, NamedArgument::Passing::Positional});
    };
    const auto addBody = [&](const char* option, size_t index) {
        const std::string& name = call.argument(index + (flow->isLoop() ? 0 : 1)).as<Subgraph>()->name;
        arguments.push_back({option,
                             Subgraph{name, std::make_shared<const Graph>(std::move(flow->bodies.at(index)))},
                             NamedArgument::Passing::Keyword});
    };
    if (!flow->isLoop())
        addOperand(flow->predicate);
    std::ranges::for_each(flow->carried, addOperand);
    std::ranges::for_each(flow->shared, addOperand);
    types.reserve(call.node.results.size() + flow->shared.size());
    for (size_t i = 0; i < call.node.results.size(); ++i)
        types.push_back(tensorType(call.dtype(i), call.shape(i)));

    // WHILE has only carries, but does not copy one that its step returns untouched and that nothing reads.
    for (size_t i = 0; flow->isLoop() && i < flow->shared.size(); ++i) {
        flow->step().outputs.push_back(
            {.value = ValueRef{bodyInput(flow->step(), flow->carried.size() + i)->name}});
        const Value operand = call.builder.value(flow->shared[i].toValueName());
        types.push_back(tensorType(operand.dtype, operand.shape));
    }
    addBody(flow->isLoop() ? "cond_subgraph_index" : "then_subgraph_index", 0);
    addBody(flow->isLoop() ? "body_subgraph_index" : "else_subgraph_index", 1);

    const std::vector<std::string> names =
        call.builder.add(flow->isLoop() ? "tfl.WHILE" : "tfl.IF", arguments, types);
    Values results;
    for (size_t i = 0; i < call.node.results.size(); ++i)
        results.push_back(call.builder.value(names[i]));
    return results;
}

} // namespace fxsleuth::builtin

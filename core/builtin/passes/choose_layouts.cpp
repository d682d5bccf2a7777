#include "core/builtin/aten.h"
#include "core/builtin/passes/passes.h"
#include "core/builtin/rules.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

const Shape kToChannelsLast{0, 2, 3, 1};
const Shape kToChannelsFirst{0, 3, 1, 2};

/// Wraps each operator that needs NHWC in two permutations, and those that can follow it likewise.
/// Where two such operators meet, the permutations cancel.
class LayoutChooser {
public:
    std::optional<Values> operator()(const Call& call) {
        if (call.node.op == "aten.permute.default" && isChannelsLast(call.builder, call.input().name))
            return aten::permute(call.input(), call["dims"].toInts());
        const Lowering* lowering = findLowering(call.node.op);
        if (lowering == nullptr || lowering->layout == LayoutRole::Fixed)
            return std::nullopt;
        if (lowering->layout == LayoutRole::ChannelsLast)
            return moveKernel(call);
        const auto isMoved = [&](const std::string& name) { return isChannelsLast(call.builder, name); };
        if (std::ranges::none_of(call.node.operands(), isMoved) || call.shape().size() > 4)
            return std::nullopt;
        return lowering->layout == LayoutRole::Elementwise ? moveElementwise(call) : moveAlongAxes(call);
    }

private:
    static bool isChannelsLast(const Builder& builder, const std::string& value) {
        const Node* producer = builder.producerOf(value);
        return producer != nullptr && producer->op == "aten.permute.default" &&
               producer->argument("dims").toInts() == kToChannelsFirst;
    }

    Value toChannelsLast(const Value& value) {
        if (value.rank() == 0)
            return value;
        if (const auto found = m_moved.find(value.name); found != m_moved.end())
            return found->second;
        const Value padded = aten::reshape(value, padToRank(value.shape, 4));
        return m_moved[value.name] = aten::permute(padded, kToChannelsLast);
    }

    Argument withChannelsLast(const Call& call, Argument argument) {
        argument.replaceValues(
            [&](const std::string& name) { return toChannelsLast(call.builder.value(name)); });
        return argument;
    }

    static Value addMoved(const Call& call, const std::string& op, std::vector<NamedArgument> arguments) {
        const Sizes shape = permuted(call.shape(), kToChannelsLast);
        return aten::permute(call.builder.add(op, std::move(arguments), call.dtype(), shape),
                             kToChannelsFirst);
    }

    /// A convolution's filter moves like its input: OIHW becomes OHWI.
    Value moveKernel(const Call& call) {
        std::vector<NamedArgument> arguments = call.node.arguments;
        for (NamedArgument& argument : arguments) {
            if (argument.name != "bias")
                argument.value = withChannelsLast(call, argument.value);
        }
        return addMoved(call, "nhwc" + call.node.op.substr(call.node.op.find('.')), std::move(arguments));
    }

    Value moveElementwise(const Call& call) {
        std::vector<NamedArgument> arguments = call.node.arguments;
        for (NamedArgument& argument : arguments)
            argument.value = withChannelsLast(call, argument.value);
        return addMoved(call, call.node.op, std::move(arguments));
    }

    Value moveAlongAxes(const Call& call) {
        std::vector<NamedArgument> arguments = call.node.arguments;
        arguments.at(0).value = withChannelsLast(call, arguments[0].value);
        Argument& axes = arguments.at(1).value;
        if (call.node.op == "aten.constant_pad_nd.default") {
            // Pairs of amounts, from the last axis to the first.
            axes = call.builder.numbers(permuted(call.sizes("pad"), {4, 5, 0, 1, 2, 3, 6, 7}));
        } else if (axes.as<int64_t>() != nullptr) {
            axes = kToChannelsFirst.at(axes.toInt());
        } else {
            const Shape reduced = axes.toInts();
            Shape moved;
            for (const int64_t axis : reduced)
                moved.push_back(kToChannelsFirst.at(axis));
            axes = moved;
            if (call.shape().size() < 4) {
                arguments.at(2).value = true;
                const Sizes kept = permuted(reducedShape(call.input().shape, reduced, true), kToChannelsLast);
                const Value result = call.builder.add(call.node.op, std::move(arguments), call.dtype(), kept);
                return aten::reshape(aten::permute(result, kToChannelsFirst), call.shape());
            }
        }
        return addMoved(call, call.node.op, std::move(arguments));
    }

    std::unordered_map<std::string, Value> m_moved;
};

} // namespace

bool chooseLayouts(Graph& graph, PassContext& context) {
    // A rollback would leave the chooser with values that no longer exist, so a decline ends the conversion.
    const bool hasChanged = rewrite(graph, LayoutChooser(), [&](const Node& node, const std::string& reason) {
        context.refusals.push_back({node, reason});
    });
    removeDeadCode(graph, context);
    return hasChanged;
}

} // namespace fxsleuth::builtin

#include "core/builtin/passes/writes.h"

#include "core/builtin/aten.h"
#include "core/builtin/passes/control_flow.h"
#include "core/graph/bodies.h"
#include "core/support/text.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using libtorch::OperatorSchema;
using libtorch::Parameter;

bool isInputMutation(const Output& output) {
    return output.kind == OutputKind::InputMutation;
}

bool writesInBody(const Node& node) {
    return std::ranges::any_of(bodiesOf(node), [](const Graph* body) {
        return std::ranges::any_of(body->outputs, isInputMutation);
    });
}

/// The overload that takes the same arguments and writes to none: "aten.add.Tensor" for "aten.add_.Tensor" or
/// for "aten.add.out".
std::string findPureOverload(const std::string& op, const std::vector<NamedArgument>& arguments) {
    std::string name = replaceAll(op.substr(0, op.rfind('.')), ".__i", ".__");
    if (name.ends_with('_') && !name.ends_with("__"))
        name.pop_back();
    const std::string given = replaceAll(op.substr(op.rfind('.') + 1), "_out", "");
    for (const std::string& overload : std::initializer_list<std::string>{
             given, "Tensor_" + given, "dim_" + given, "default", "Tensor", "Tensor_mode", "dim", "int"}) {
        std::string candidate = fmt::format("{}.{}", name, overload);
        const OperatorSchema* schema = libtorch::findSchema(candidate);
        if (schema == nullptr || std::ranges::any_of(schema->parameters, &Parameter::isWritten) ||
            schema->parameters.size() < arguments.size())
            continue;
        // An in-place overload sometimes has other names for the same arguments.
        const auto hasSameName = [](const NamedArgument& argument, const Parameter& parameter) {
            return argument.name == parameter.name;
        };
        if (overload.ends_with(given) ||
            std::equal(arguments.begin(), arguments.end(), schema->parameters.begin(), hasSameName))
            return candidate;
    }
    throw Error("it works in place and has no functional form");
}

/// LibTorch's answer for tensors of ones, since the program records only the types that were written to.
std::vector<DType> naturalTypes(const Graph& graph, const Node& pure) {
    const auto standIn = [&](const std::string& name) -> Datum {
        const ValueType& type = graph.typeOf(name);
        if (!type.isTensor())
            return type.example;
        require(std::ranges::count(type.shape, kUnknownSize) == 0, "it writes a result of unknown size");
        const Tensor one = convertTensor(Tensor::of<int64_t>({}, {1}), type.dtype);
        return Tensor(type.dtype, type.shape, Shape(type.shape.size(), 0), one.offset(), one.storage());
    };
    std::vector<DType> types;
    for (const Tensor& result : tensorsIn(libtorch::evaluate(pure, standIn)))
        types.push_back(result.dtype());
    return types;
}

bool givesBooleans(const Node& node) {
    constexpr std::array kComparisons{"eq",        "ne",   "lt",         "le",      "gt",           "ge",
                                      "not_equal", "less", "less_equal", "greater", "greater_equal"};
    const std::string_view name = shortOperatorName(node.op);
    return name.starts_with("logical_") || std::ranges::find(kComparisons, name) != kComparisons.end();
}

std::vector<Write> appendPureCall(Graph& graph, Builder& builder, const Node& node, Node pure) {
    const std::vector<Parameter>& parameters = libtorch::findSchema(node.op)->parameters;
    const bool isInPlace = parameters.front().isWritten;
    std::vector<Write> writes;
    for (const Parameter& parameter : parameters) {
        if (!parameter.isWritten)
            continue;
        const auto* target = node.argument(parameter.name).as<ValueRef>();
        require(target != nullptr && writes.size() < node.results.size(),
                "it works in place and has no functional form");
        const std::string& result = node.results[writes.size()];
        writes.push_back({target->name, result, result});
        if (!isInPlace)
            std::erase_if(pure.arguments,
                          [&](const NamedArgument& named) { return named.name == parameter.name; });
    }
    require(writes.size() == node.results.size(), "it works in place and has no functional form");
    pure.op = findPureOverload(node.op, pure.arguments);
    for (size_t i = 0; i < pure.arguments.size(); ++i)
        pure.arguments[i].name = libtorch::findSchema(pure.op)->parameters[i].name;
    libtorch::addDefaultArguments(pure);

    if (const Value result = builder.value(node.results[0]);
        givesBooleans(pure) && result.dtype != DType::Bool) {
        const Value truth = builder.add(pure.op, pure.arguments, DType::Bool, result.shape);
        builder.append(definitionOf(result.name, "aten._to_copy.default", {truth, result.dtype}, node));
        return writes;
    }
    if (!isInPlace) {
        const auto hasType = [&](DType dtype, const std::string& result) {
            return graph.typeOf(result).dtype == dtype;
        };
        require(std::ranges::equal(naturalTypes(graph, pure), node.results, hasType),
                "its `out` has another element type than its result");
    }
    builder.append(std::move(pure));
    return writes;
}

std::vector<Write> appendNorm(Builder& builder, const Node& node, Node pure) {
    const Value x = builder.value(pure.arguments[0].value.toValueName());
    const bool isPerInstance = node.findArgument("use_input_stats") != nullptr;
    Shape axes = firstIntegers(x.rank());
    axes.erase(axes.begin() + (isPerInstance ? 0 : 1), axes.begin() + 2);
    const Size count = (isPerInstance ? Size(1) : x.size(0)) * product(subShape(x.shape, 2, x.rank()));
    const Value mean = aten::reduce("mean.dim", x, axes, true);
    const Value deviation = x - mean;
    const Value variance =
        aten::reduce("sum.dim_IntList", deviation * deviation, axes, true) / builder.number(count - 1);

    const double momentum = node.argument("momentum").toDouble();
    std::vector<Write> writes;
    for (const auto& [name, statistic] :
         {std::pair{"running_mean", mean}, std::pair{"running_var", variance}}) {
        Argument& running = std::ranges::find(pure.arguments, name, &NamedArgument::name)->value;
        const Value before = builder.value(std::exchange(running, {}).toValueName());
        const Value now = aten::reshape(
            isPerInstance ? aten::reduce("mean.dim", statistic, {0}, true) : statistic, before.shape);
        writes.push_back({node.argument(name).toValueName(),
                          (before * (1 - momentum) + aten::cast(now, before.dtype) * momentum).name});
    }
    if (pure.op == "aten._native_batch_norm_legit.default")
        pure.op = "aten.native_batch_norm.default";
    builder.append(std::move(pure));
    return writes;
}

/// Takes the new value of the input at this position off the body's outputs.
std::optional<Argument> takeMutation(Graph& body, size_t position) {
    const std::string& name = bodyInput(body, position)->name;
    const auto found = std::ranges::find_if(
        body.outputs, [&](const Output& output) { return isInputMutation(output) && output.target == name; });
    if (found == body.outputs.end())
        return std::nullopt;
    Argument value = found->value;
    body.outputs.erase(found);
    return value;
}

/// A branch returns what it wrote, and a loop carries it.
std::vector<Write> appendControlFlow(Graph& graph, Builder& builder, const Node& node, Node pure) {
    constexpr const char* kRefusal =
        "only a branch or a loop's step may write, and only to what it closes over";
    std::optional<ControlFlow> flow = ControlFlow::of(pure);
    require(flow.has_value(), kRefusal);
    const ArgumentList& operands = node.arguments[3].value.toList();
    const size_t firstShared = flow->carried.size();
    std::vector<Write> writes;
    for (size_t i = 0; i < operands.size(); ++i) {
        const size_t position = firstShared + i;
        const std::array values{flow->isLoop() ? std::nullopt : takeMutation(flow->bodies[0], position),
                                takeMutation(flow->bodies[1], position)};
        if (!values[0] && !values[1])
            continue;
        for (size_t side = 0; side < 2; ++side) {
            Graph& body = flow->bodies.at(side);
            const auto input = bodyInput(body, position);
            if (side == 1 || !flow->isLoop()) {
                body.outputs.insert(std::ranges::find_if(body.outputs, isInputMutation),
                                    {.value = values.at(side).value_or(ValueRef{input->name})});
            }
            if (flow->isLoop())
                std::rotate(bodyInput(body, flow->carried.size()), input, input + 1);
        }
        if (flow->isLoop()) {
            const auto operand = flow->shared.begin() + static_cast<ptrdiff_t>(i - writes.size());
            flow->carried.push_back(*operand);
            flow->shared.erase(operand);
        }
        writes.push_back({operands[i].toValueName()});
    }
    std::move(*flow).storeIn(pure);
    require(!writesInBody(pure), kRefusal);

    // The builder names the new results, and the old ones keep their names.
    std::vector<ValueType> types;
    types.reserve(writes.size());
    for (const Write& write : writes)
        types.push_back(graph.typeOf(write.target));
    const std::vector<std::string> contents = builder.add(pure.op, {}, types);
    builder.truncate(graph.nodes.size() - 1);
    for (size_t i = 0; i < writes.size(); ++i)
        pure.results.push_back(writes[i].content = contents[i]);
    builder.append(std::move(pure));
    return writes;
}

} // namespace

bool updatesRunningStatistics(const Node& node) {
    const Argument* mean = node.findArgument("running_mean");
    const Argument* training = node.findArgument("training");
    if (training == nullptr)
        training = node.findArgument("use_input_stats");
    return mean != nullptr && !mean->isNone() && training != nullptr && training->toBool() &&
           !node.op.ends_with("_functional.default");
}

bool writesToOperands(const Node& node) {
    if (node.findArgument("running_mean") != nullptr && node.findArgument("training") != nullptr)
        return updatesRunningStatistics(node);
    const OperatorSchema* schema = libtorch::findSchema(node.op);
    return (schema != nullptr && std::ranges::any_of(schema->parameters, &Parameter::isWritten)) ||
           updatesRunningStatistics(node) || writesInBody(node);
}

std::vector<Write> appendWithoutWrites(Graph& graph, Builder& builder, const Node& node,
                                       const std::function<Argument(const std::string&)>& current) {
    Node pure = node;
    pure.replaceOperands(current);
    if (updatesRunningStatistics(node))
        return appendNorm(builder, node, std::move(pure));
    return (writesInBody(node) ? appendControlFlow : appendPureCall)(graph, builder, node, std::move(pure));
}

} // namespace fxsleuth::builtin

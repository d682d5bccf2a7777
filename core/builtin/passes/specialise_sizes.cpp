#include "core/builtin/passes/passes.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using Numbers = std::unordered_map<std::string, Argument>;

/// The number that a node gives, if it follows from sizes alone.
std::optional<Argument> computeNumber(const Graph& graph, const Node& node) {
    if (node.results.size() != 1 || node.results[0].empty() || graph.typeOf(node.results[0]).isTensor())
        return std::nullopt;
    if (node.op == "aten.sym_size.int" || node.op == "aten.sym_numel.default") {
        const Shape& shape = graph.typeOf(node.argument("self").toValueName()).shape;
        if (std::ranges::count(shape, kUnknownSize) > 0)
            return std::nullopt;
        if (node.op == "aten.sym_numel.default")
            return elementCount(shape);
        const int64_t dim = node.argument("dim").toInt();
        return shape.at(dim < 0 ? dim + std::ssize(shape) : dim);
    }
    if (!node.operands().empty())
        return std::nullopt;
    try {
        return toArgument(libtorch::evaluate(node, [](const std::string&) { return Datum(); }).at(0));
    } catch (const Error&) {
        return std::nullopt; // Lowering refuses it.
    }
}

/// An artifact takes only tensors, so the other inputs keep the values of the example.
Numbers fixInputs(const Graph& graph, PassContext& context) {
    Numbers numbers;
    const std::vector<const Input*> inputs = graph.userInputs();
    for (size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i]->literal)
            continue;
        const std::string& name = inputs[i]->name;
        const ValueType& type = graph.typeOf(name);
        if (type.isTensor()) {
            if (type.symbolic && !type.symbolic->sizes.empty()) {
                context.warn(fmt::format("the input {} has a dynamic shape, but the artifact takes only {}",
                                         printable(name), formatShape(type.shape)));
            }
            continue;
        }
        const auto& examples = context.program.exampleInputs;
        const Datum& example = examples ? examples->at(i) : type.example;
        if (std::holds_alternative<std::monostate>(example)) {
            context.refusals.push_back(
                {{}, fmt::format("the input {} is no tensor and has no example", name)});
            continue;
        }
        numbers[name] = toArgument(example);
        context.warn(
            fmt::format("the input {} is fixed to {}", printable(name), formatArgument(numbers[name])));
    }
    return numbers;
}

} // namespace

bool specialiseSizes(Graph& graph, PassContext& context) {
    Numbers numbers = fixInputs(graph, context);
    const auto resolve = [&](const std::string& name) {
        const auto found = numbers.find(name);
        return found == numbers.end() ? Argument(ValueRef{name}) : found->second;
    };
    for (Node& node : std::exchange(graph.nodes, {})) {
        node.replaceOperands(resolve);
        if (std::optional<Argument> number = computeNumber(graph, node))
            numbers[node.results.front()] = std::move(*number);
        else
            graph.nodes.push_back(std::move(node));
    }
    for (Output& output : graph.outputs)
        output.value.replaceValues(resolve);

    bool hasChanged = !numbers.empty();
    hasChanged |= std::erase_if(graph.inputs, [&](const Input& input) {
                      return input.literal || numbers.contains(input.name);
                  }) > 0;
    for (auto& [name, type] : graph.types) {
        if (type.isTensor() && std::ranges::count(type.shape, kUnknownSize) == 0)
            hasChanged |= std::exchange(type.symbolic, nullptr) != nullptr;
    }
    return hasChanged;
}

} // namespace fxsleuth::builtin

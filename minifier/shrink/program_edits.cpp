#include "minifier/shrink/program_edits.h"

#include "core/graph/graph_index.h"
#include "core/graph/name_pool.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

std::optional<size_t> findExample(const Program& program, const std::string& name) {
    const auto inputs = program.graph.userInputs();
    const auto found = std::ranges::find(inputs, name, &Input::name);
    if (found == inputs.end() || !program.exampleInputs)
        return std::nullopt;
    return found - inputs.begin();
}

} // namespace

std::vector<std::string> tensorInputs(const Program& program) {
    std::vector<std::string> names;
    for (const Input& input : program.graph.inputs) {
        if (findData(program, input.name) != nullptr)
            names.push_back(input.name);
    }
    return names;
}

const Tensor* findData(const Program& program, const std::string& input) {
    if (const Tensor* weight = program.graph.findWeight(input))
        return weight;
    const auto position = findExample(program, input);
    return position ? std::get_if<Tensor>(&program.exampleInputs->at(*position)) : nullptr;
}

void setData(Program& program, const std::string& input, const Tensor& data) {
    Graph& graph = program.graph;
    const auto setType = [&](const std::string& name) {
        ValueType& type = graph.types.at(name);
        type.dtype = data.dtype();
        type.shape = data.shape();
        type.strides = data.strides();
        type.offset = data.offset();
    };
    if (const auto position = findExample(program, input)) {
        setType(input);
        program.exampleInputs->at(*position) = data;
        return;
    }
    // Old torch lists a tied weight twice under one name.
    const std::string& target = std::ranges::find(graph.inputs, input, &Input::name)->target;
    for (const Input& weight : graph.inputs) {
        if (weight.isWeight() && weight.target == target) {
            setType(weight.name);
            graph.weights[weight.name] = data;
        }
    }
}

void addInput(Program& program, InputKind kind, const std::string& name, ValueType type, const Tensor& data) {
    Graph& graph = program.graph;
    type.requiresGrad = false;
    graph.types[name] = std::move(type);
    if (kind == InputKind::User) {
        graph.inputs.push_back({.name = name});
        program.exampleInputs->emplace_back(data);
    } else {
        NamePool attributes;
        for (const Input& input : graph.inputs)
            attributes.reserve(input.target.substr(0, input.target.find('.')));
        graph.inputs.insert(std::ranges::find(graph.inputs, InputKind::User, &Input::kind),
                            {.kind = kind, .name = name, .target = attributes.fresh("fixed_" + name)});
    }
    setData(program, name, data);
}

void removeInput(Program& program, const std::string& name) {
    if (const auto position = findExample(program, name))
        program.exampleInputs->erase(program.exampleInputs->begin() + static_cast<ptrdiff_t>(*position));
    program.graph.weights.erase(name);
    program.graph.types.erase(name);
    std::erase_if(program.graph.inputs, [&](const Input& input) { return input.name == name; });
}

void removeUnusedInputs(Program& program) {
    const Graph graph = program.graph;
    const GraphIndex index(graph);
    for (const Input& input : graph.inputs) {
        if (findData(program, input.name) != nullptr && index.usersOf(input.name).empty() &&
            !index.isOutput(input.name) && !isTargeted(graph, input) && !graph.typeOf(input.name).symbolic)
            removeInput(program, input.name);
    }
}

bool isTargeted(const Graph& graph, const Input& input) {
    return std::ranges::any_of(graph.outputs, [&](const Output& output) {
        return !output.target.empty() && output.target == (input.isWeight() ? input.target : input.name);
    });
}

std::set<std::string> findIndices(const Graph& graph) {
    std::set<std::string> indices;
    const auto add = [&](const std::string& value) {
        const ValueType& type = graph.typeOf(value);
        if (type.isTensor() && (type.dtype == DType::Int64 || type.dtype == DType::Int32))
            indices.insert(value);
    };
    for (const Node& node : std::views::reverse(graph.nodes)) {
        const bool makesIndices =
            std::ranges::any_of(node.results, [&](const auto& result) { return indices.contains(result); });
        for (const NamedArgument& argument : node.arguments) {
            if (makesIndices || argument.name == "index" || argument.name == "indices" ||
                argument.name == "target" || argument.name == "offsets" ||
                shortOperatorName(node.op) == "one_hot")
                argument.value.forEachValue(add);
        }
    }
    return indices;
}

} // namespace fxsleuth::minifier

#include "core/builtin/passes/state.h"

#include "core/builtin/tfl/tfl.h"
#include "core/graph/uses.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

constexpr auto kOperand = NamedArgument::Passing::Positional;
constexpr auto kOption = NamedArgument::Passing::Keyword;

/// Reading a variable without axes would make LiteRT allocate all that follows anew on each run.
Sizes storedShape(const Sizes& shape) {
    return padToRank(shape, std::max<size_t>(shape.size(), 1));
}

ValueRef addHandle(Builder& builder, const std::string& target) {
    return {builder.remember("variable " + target, [&] {
        const ValueType resource{.kind = ValueType::Kind::Object, .objectClass = "resource"};
        return builder
            .add("tfl.VAR_HANDLE", {{"container", std::string(), kOption}, {"shared_name", target, kOption}},
                 {resource})
            .front();
    })};
}

Value addReading(Builder& builder, const Input& state) {
    const Value value = builder.value(state.name);
    const ValueRef handle = addHandle(builder, state.target);
    return tfl::reshape(
        builder.add("tfl.READ_VARIABLE", {{"", handle, kOperand}}, value.dtype, storedShape(value.shape)),
        value.shape);
}

void addAssignment(const std::string& target, const Value& value) {
    const Value stored = tfl::reshape(value, storedShape(value.shape));
    const ValueRef handle = addHandle(*value.builder, target);
    value.builder->add("tfl.ASSIGN_VARIABLE", {{"", handle, kOperand}, {"", stored, kOperand}}, {});
}

bool shareMemory(const Tensor& first, const Tensor& second) {
    const Bytes x = first.trimmed().storage().bytes();
    const Bytes y = second.trimmed().storage().bytes();
    return std::less()(x.data(), y.data() + y.size()) && std::less()(y.data(), x.data() + x.size());
}

bool areEqual(const Tensor& first, const Tensor& second) {
    return first.dtype() == second.dtype() && first.shape() == second.shape() &&
           std::ranges::equal(denseTensor(first).storage().bytes(), denseTensor(second).storage().bytes());
}

/// A cache starts as one number over and over, which the file then holds once.
Value addInitialValue(Builder& builder, const Tensor& data) {
    const Tensor dense = denseTensor(data);
    const Bytes bytes = dense.storage().bytes();
    const size_t step = sizeOf(dense.dtype());
    const bool isUniform =
        dense.count() > 1 && std::ranges::equal(bytes.subspan(step), bytes.first(bytes.size() - step));
    if (!isUniform || !tfl::takes("TILE", dense.dtype()))
        return builder.constant(dense);
    const Shape ones(dense.shape().size(), 1);
    const Value element = builder.constant(Tensor(dense.dtype(), ones, Buffer::copyOf(bytes.first(step))));
    return tfl::op("TILE", element, {tfl::integers(builder, dense.shape())}, dense.dtype(), dense.shape());
}

std::set<std::string> variablesOf(const Graph& graph) {
    std::set<std::string> targets;
    for (const Node& node : graph.nodes) {
        if (node.op == "tfl.VAR_HANDLE")
            targets.insert(node.argument("shared_name").toString());
    }
    return targets;
}

} // namespace

bool isState(const Graph& graph, const Input& input) {
    return input.isWeight() && graph.findWeight(input.name) == nullptr;
}

bool isState(const Output& output) {
    return output.kind == OutputKind::BufferMutation || output.kind == OutputKind::ParameterMutation;
}

std::set<std::string> writtenState(const Graph& graph) {
    std::set<std::string> targets;
    for (const Output& output : graph.outputs) {
        if (isState(output))
            targets.insert(output.target);
    }
    return targets;
}

std::vector<std::string> turnIntoState(Graph& graph, const std::set<std::string>& targets) {
    if (targets.empty())
        return {};
    const std::unordered_set<std::string> used = findUsedValues(graph);

    std::vector<std::string> names;
    std::vector<std::string> reasons;
    for (const Input& input : graph.inputs) {
        const Tensor* data = graph.findWeight(input.name);
        if (data == nullptr || !targets.contains(input.target))
            continue;
        names.push_back(input.name);
        for (const Input& other : graph.inputs) {
            const Tensor* otherData = used.contains(other.name) ? graph.findWeight(other.name) : nullptr;
            if (otherData != nullptr && other.target != input.target && shareMemory(*data, *otherData)) {
                reasons.push_back(fmt::format("the state {} shares its memory with {}; give each its own",
                                              input.target, other.target));
            }
        }
    }
    for (const std::string& name : names)
        graph.weights.erase(name);
    return reasons;
}

const Tensor* initialValue(const Program& program, const std::string& target) {
    const auto input = std::ranges::find_if(
        program.graph.inputs, [&](const Input& item) { return item.isWeight() && item.target == target; });
    return input == program.graph.inputs.end() ? nullptr : program.graph.findWeight(input->name);
}

void lowerState(Graph& graph) {
    std::vector<Input> state;
    std::ranges::copy_if(graph.inputs, std::back_inserter(state),
                         [&](const Input& input) { return isState(graph, input); });
    if (state.empty() && writtenState(graph).empty())
        return;
    Builder builder(graph, NamePool(graph));
    std::erase_if(graph.inputs, [&](const Input& input) { return isState(graph, input); });
    std::vector<Node> nodes = std::exchange(graph.nodes, {});

    std::unordered_map<std::string, std::string> readings;
    const auto resolve = [&](const std::string& name) {
        return ValueRef{readings.contains(name) ? readings[name] : name};
    };
    for (Node& node : nodes) {
        builder.setSource(node);
        for (const std::string& operand : node.operands()) {
            const auto input = std::ranges::find(state, operand, &Input::name);
            if (input != state.end() && !readings.contains(operand))
                readings[operand] = addReading(builder, *input).name;
        }
        node.replaceOperands(resolve);
        builder.append(node);
    }
    // Every variable is read before any is assigned.
    const Node interface{.name = "state"};
    builder.setSource(interface);
    for (const Input& input : state) {
        if (!readings.contains(input.name))
            readings[input.name] = addReading(builder, input).name;
    }
    for (Output& output : graph.outputs) {
        output.value.replaceValues(resolve);
        if (!isState(output))
            continue;
        const Node* producer = builder.producerOf(output.value.toValueName());
        const Node source{.name = "assign",
                          .origins = producer != nullptr ? producer->origins : interface.origins};
        builder.setSource(source);
        addAssignment(output.target, builder.value(output.value.toValueName()));
    }
    std::erase_if(graph.outputs, [](const Output& output) { return isState(output); });
}

void initialiseState(const std::vector<const Program*>& programs, std::vector<Graph>& graphs) {
    std::map<std::string, const Tensor*> values;
    for (size_t i = 0; i < graphs.size(); ++i) {
        for (const std::string& target : variablesOf(graphs[i])) {
            const Tensor* value = initialValue(*programs[i], target);
            require(value != nullptr, "the program writes to {}, which is none of its weights", target);
            const auto [entry, isNew] = values.emplace(target, value);
            require(
                isNew || areEqual(*entry->second, *value),
                "the programs share the state {}, but not its type or its first value; export them from one "
                "model, or rename it",
                target);
        }
    }
    const auto initialiser = std::make_shared<Graph>();
    Builder builder(*initialiser, NamePool());
    const Node source{.name = "initialise"};
    builder.setSource(source);
    for (const auto& [target, value] : values)
        addAssignment(target, addInitialValue(builder, *value));
    for (Graph& graph : graphs) {
        if (variablesOf(graph).empty())
            continue;
        graph.nodes.insert(
            graph.nodes.begin(),
            {.name = NamePool(graph).fresh(source.name),
             .op = "tfl.CALL_ONCE",
             .arguments = {{"init_subgraph_index", Subgraph{source.name, initialiser}, kOption}}});
    }
}

} // namespace fxsleuth::builtin

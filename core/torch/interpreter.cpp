#include "core/torch/interpreter.h"

#include "core/graph/operator_families.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "core/torch/higher_order.h"
#include "core/torch/operators.h"
#include "core/torch/python_functions.h"

namespace fxsleuth::libtorch {
namespace {

using c10::IValue;

/// For each node, the values that nothing after it needs.
std::vector<std::vector<std::string_view>> findLastUses(const Graph& graph) {
    std::vector<std::vector<std::string_view>> lastUses(graph.nodes.size());
    std::unordered_set<std::string_view> neededLater;
    for (const Output& output : graph.outputs)
        output.value.forEachValue([&](const std::string& name) { neededLater.insert(name); });
    for (size_t position = graph.nodes.size(); position-- > 0;) {
        const auto note = [&](const std::string& name) {
            if (neededLater.insert(name).second)
                lastUses[position].emplace_back(name);
        };
        std::ranges::for_each(graph.nodes[position].results, note);
        for (const NamedArgument& argument : graph.nodes[position].arguments)
            argument.value.forEachValue(note);
    }
    return lastUses;
}

std::vector<Datum> toData(const Values& values) {
    std::vector<Datum> data;
    data.reserve(values.size());
    for (const IValue& value : values)
        data.push_back(toDatum(value));
    return data;
}

} // namespace

void appendFlat(Values& values, const IValue& value) {
    if (!value.isList()) {
        values.push_back(value);
        return;
    }
    for (const IValue& item : value.toListRef())
        appendFlat(values, item);
}

Values Interpreter::bindInputs(const Graph& graph, const std::vector<Datum>& userInputs) {
    if (userInputs.size() != graph.userInputs().size())
        throw Error("the graph takes {}, not {}", countOf(graph.userInputs().size(), "input"),
                    userInputs.size());
    Values values;
    auto userInput = userInputs.begin();
    for (const Input& input : graph.inputs) {
        if (input.kind == InputKind::User)
            values.push_back(lend(*userInput++));
        else if (input.kind == InputKind::Token)
            values.push_back(lend(Tensor()));
        else if (const Tensor* weight = graph.findWeight(input.name))
            values.push_back(lend(*weight));
        else
            throw Error("the file has no plain data for the {} {}", nameOf(input.kind),
                        printable(input.target));
    }
    return values;
}

Values Interpreter::runGraph(const Graph& graph, const Values& inputs, const NodeObserver& observer,
                             const StandIn& standIn) {
    if (inputs.size() != graph.inputs.size())
        throw Error("a subgraph takes {}, not {}", countOf(graph.inputs.size(), "input"), inputs.size());
    std::unordered_map<std::string_view, IValue> values;
    for (size_t i = 0; i < inputs.size(); ++i) {
        if (!graph.inputs[i].literal)
            values[graph.inputs[i].name] = inputs[i];
    }
    const LookUp lookUp = [&](const std::string& name) { return values.at(name); };
    const auto lastUses = findLastUses(graph);
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        const size_t writesBefore = m_written.size();
        const int depth = m_depth;
        Values results;
        try {
            results = runNode(node, lookUp);
        } catch (const Error& error) {
            m_depth = depth;
            std::optional<Values> madeUp = standIn ? standIn(node) : std::nullopt;
            if (!madeUp)
                throw Error("node {} ({}): {}", printable(node.name), printable(node.op), error.what());
            results = std::move(*madeUp);
        }
        if (observer)
            observer(node, results, {m_written.begin() + writesBefore, m_written.end()});
        for (size_t i = 0; i < results.size(); ++i)
            values[node.results[i]] = std::move(results[i]);
        for (const std::string_view name : lastUses[position])
            values.erase(name);
        // A subgraph's writes are its operator's, and wait for the observer of the graph around it.
        if (m_depth == 0)
            m_written.clear();
    }
    Values outputs;
    for (const Output& output : graph.outputs)
        outputs.push_back(toIValue(output.value, lookUp));
    return outputs;
}

Values Interpreter::runNode(const Node& node, const LookUp& lookUp) {
    Values results;
    try {
        results = compute(node, lookUp);
    } catch (const c10::Error& error) {
        throw Error("{}", printable(firstLine(error.what_without_backtrace())));
    } catch (const std::exception& error) {
        throw Error("{}", printable(firstLine(error.what())));
    }
    // An operator that returns nothing is saved with no result, or with one that is None.
    if (results.empty() && std::ranges::all_of(node.results, &std::string::empty))
        results.resize(node.results.size());
    if (node.results.empty())
        results.clear();
    if (results.size() != node.results.size())
        throw Error("it gave {}, and the graph expects {}", countOf(results.size(), "result"),
                    node.results.size());
    return results;
}

Values Interpreter::call(const std::string& op, const std::vector<CallArgument>& arguments) {
    const auto beforeWrite = [&](const at::Tensor& tensor) {
        m_lender.makeWritable(tensor);
        m_written.push_back(tensor);
    };
    Values results;
    for (const IValue& result : callOperator(op, arguments, beforeWrite))
        appendFlat(results, result);
    return results;
}

Values Interpreter::compute(const Node& node, const LookUp& lookUp) {
    if (node.op.starts_with("higher_order.")) {
        ++m_depth;
        Values results = runHigherOrder({*this, node, lookUp});
        --m_depth;
        return results;
    }
    if (node.op == "stablehlo.composite.default") {
        const Call composite{*this, node, lookUp};
        return composite.run(node.arguments.size() - 1, composite.flat(0, 0));
    }
    if (isCompositeMarker(node.op) && !node.arguments.empty())
        return {toIValue(node.arguments.front().value, lookUp)};
    std::vector<CallArgument> arguments;
    arguments.reserve(node.arguments.size());
    for (const NamedArgument& argument : node.arguments)
        arguments.push_back({argument.name, toIValue(argument.value, lookUp)});
    if (!isPythonFunction(node.op))
        return call(node.op, arguments);
    Values numbers;
    for (const CallArgument& argument : arguments)
        appendFlat(numbers, argument.value);
    return {lend(callPythonFunction(node.op, toData(numbers)))};
}

std::vector<Datum> evaluate(const Node& node, const std::function<Datum(const std::string&)>& operand) {
    Interpreter interpreter;
    return toData(
        interpreter.runNode(node, [&](const std::string& name) { return interpreter.lend(operand(name)); }));
}

std::vector<Datum> runGraph(const Graph& graph, const std::vector<Datum>& userInputs) {
    Interpreter interpreter;
    return toData(interpreter.runGraph(graph, interpreter.bindInputs(graph, userInputs)));
}

} // namespace fxsleuth::libtorch

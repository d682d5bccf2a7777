#include "core/builtin/aten.h"
#include "core/builtin/passes/control_flow.h"
#include "core/graph/bodies.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// What `scan`, `map_impl` and `associative_scan` have in common: a body that runs once for each row.
struct Scan {
    Graph body;
    ArgumentList initial;
    ArgumentList sequences;
    ArgumentList shared;
    /// Whether the body takes the previous row of each result in place of a carry.
    bool isAssociative = false;

    static std::optional<Scan> of(const Node& node) {
        const bool hasCarry = node.op == "higher_order.scan";
        const bool isAssociative = node.op == "higher_order.associative_scan";
        if (!hasCarry && !isAssociative && node.op != "higher_order.map_impl")
            return std::nullopt;
        const size_t first = hasCarry ? 2 : 1;
        require(operandCount(node) == first + 2 && bodiesOf(node).size() == 1,
                "its arguments have an unknown form");
        Scan scan{.body = *bodiesOf(node).front(),
                  .initial = hasCarry ? node.arguments[1].value.toList() : ArgumentList(),
                  .sequences = node.arguments[first].value.toList(),
                  .shared = node.arguments[first + 1].value.toList(),
                  .isAssociative = isAssociative};
        const size_t rows = scan.sequences.size() * (isAssociative ? 2 : 1);
        require(rows > 0 && scan.body.inputs.size() == scan.initial.size() + rows + scan.shared.size() &&
                    scan.body.outputs.size() == node.results.size() &&
                    node.results.size() >= std::max(scan.initial.size(), isAssociative ? rows / 2 : 0),
                "its operands do not match its body");
        return scan;
    }
};

/// The loop carries the row's number, the scan's carries and the results so far, and shares the sequences,
/// their length and what the scan shares.
class LoopWriter {
public:
    LoopWriter(Scan scan, const Node& node, Builder& outer)
        : m_scan(std::move(scan)), m_node(node), m_outer(outer), m_names(m_scan.body),
          m_oldInputs(std::exchange(m_scan.body.inputs, {})), m_oldInput(m_oldInputs.begin()) {}

    ControlFlow write() && {
        const Value first = m_outer.value(m_scan.sequences.front().toValueName());
        const Value start = m_outer.integers({m_scan.isAssociative ? 1 : 0});
        const std::string row = pass(m_flow.carried, start, "row");
        for (const Argument& carry : m_scan.initial)
            passOn(m_flow.carried, carry);
        std::vector<std::string> stacks;
        for (size_t i = m_scan.initial.size(); i < m_node.results.size(); ++i)
            stacks.push_back(pass(m_flow.carried, startOfResult(i), "rows"));
        std::vector<std::string> sequences;
        for (const Argument& sequence : m_scan.sequences)
            sequences.push_back(pass(m_flow.shared, m_outer.value(sequence.toValueName()), "sequence"));
        const Value length = m_outer.scalar(m_outer.number(first.size(0)), DType::Int64);
        const std::string end = pass(m_flow.shared, length, "length");
        const auto firstRow = m_oldInput;
        m_oldInput = m_oldInputs.end() - std::ssize(m_scan.shared);
        for (const Argument& operand : m_scan.shared)
            passOn(m_flow.shared, operand);

        writeTest(row, end);
        m_oldInput = firstRow;
        writeStep(row, stacks, sequences);
        m_flow.step() = std::move(m_scan.body);
        return std::move(m_flow);
    }

private:
    Value startOfResult(size_t index) const {
        if (m_scan.isAssociative)
            return m_outer.value(m_scan.sequences.at(index).toValueName());
        const Value result = m_outer.value(m_node.results[index]);
        return aten::full(m_outer, result.shape, 0, result.dtype);
    }

    /// Gives the operand a new input, and returns its name.
    std::string pass(ArgumentList& operands, const Value& operand, const std::string& stem) {
        std::string name = m_names.fresh(stem);
        operands.emplace_back(operand);
        m_scan.body.inputs.push_back({.name = name});
        m_scan.body.types[name] = tensorType(operand.dtype, operand.shape);
        return name;
    }

    /// Gives the operand the input that it had.
    void passOn(ArgumentList& operands, const Argument& operand) {
        operands.push_back(operand);
        m_scan.body.inputs.push_back(*m_oldInput++);
    }

    void writeTest(const std::string& row, const std::string& end) {
        Graph& test = m_flow.test();
        test.inputs = m_scan.body.inputs;
        test.types = m_scan.body.types;
        Builder builder = resumeBuilding(test, m_node);
        test.outputs.push_back({.value = aten::compare("lt", builder.value(row), builder.value(end))});
    }

    void writeStep(const std::string& rowName, const std::vector<std::string>& stacks,
                   const std::vector<std::string>& sequences) {
        Graph& body = m_scan.body;
        Builder builder(body, m_names);
        builder.setSource(m_node);
        std::vector<Node> nodes = std::exchange(body.nodes, {});
        const Value row = builder.value(rowName);
        const auto readRows = [&](const std::vector<std::string>& tensors, const Value& index) {
            for (const std::string& tensor : tensors) {
                const Value taken = aten::take(builder.value(tensor), 0, index);
                builder.append(definitionOf((m_oldInput++)->name, "aten.squeeze.dim", {taken, 0}, m_node));
            }
        };
        if (m_scan.isAssociative)
            readRows(stacks, row - 1);
        readRows(sequences, row);
        for (Node& node : nodes)
            builder.append(std::move(node));

        for (size_t i = 0; i < stacks.size(); ++i) {
            Argument& output = body.outputs[m_scan.initial.size() + i].value;
            const Value stack = builder.value(stacks[i]);
            const Value next =
                aten::reshape(builder.value(output.toValueName()), withSize(stack.shape, 0, 1));
            output = builder.call("aten.index_copy.default", {stack, 0, row, next}, stack.dtype, stack.shape);
        }
        body.outputs.insert(body.outputs.begin(), {.value = row + 1});
        body.returnsBareResult = false;
    }

    Scan m_scan;
    const Node& m_node;
    Builder& m_outer;
    NamePool m_names;
    std::vector<Input> m_oldInputs;
    std::vector<Input>::const_iterator m_oldInput;
    ControlFlow m_flow;
};

} // namespace

void rewriteScanAsLoop(Node& node, Graph& graph, Builder& builder, NamePool& names) {
    std::optional<Scan> scan = Scan::of(node);
    if (!scan)
        return;
    ControlFlow loop = LoopWriter(std::move(*scan), node, builder).write();
    std::move(loop).storeIn(node);
    node.results.insert(node.results.begin(), names.fresh(node.name + "_row"));
    graph.types[node.results.front()] = ValueType::tensor(DType::Int64, {1});
}

} // namespace fxsleuth::builtin

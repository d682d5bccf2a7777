#include "minifier/cut/rebind_symbols.h"

#include "core/graph/bodies.h"
#include "minifier/cut/cut_error.h"
#include "minifier/cut/size_nodes.h"
#include "minifier/cut/type_symbols.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

Datum numberOfKind(ValueType::Kind kind, double value) {
    if (kind == ValueType::Kind::Float)
        return value;
    return kind == ValueType::Kind::Bool ? Datum(value != 0) : Datum(static_cast<int64_t>(value));
}

class Rebinder {
public:
    Rebinder(const SymbolicSizes& sizes, Program& candidate, const std::vector<std::string>& pinned)
        : m_sizes(sizes), m_candidate(candidate), m_graph(candidate.graph), m_cutNumbers(findCutNumbers()),
          m_binding(findUses(pinned), sizes.values(), sizes.program().ranges) {}

    void run(NamePool& names) && {
        for (const Input& input : m_graph.inputs)
            retypeInput(m_graph.types.at(input.name));
        addNumberInputs();
        SizeNodes sizeNodes(m_graph, names, m_binding.values());
        for (Node& node : m_graph.nodes) {
            node.replaceOperands([&](const std::string& value) -> Argument {
                return m_graph.types.contains(value) ? ValueRef{value} : standInFor(value, sizeNodes);
            });
            // torch.export.load takes this operator's size for a node.
            if (node.op == "aten.sym_constrain_range_for_size.default" && !node.arguments.empty()) {
                if (const auto* size = node.arguments[0].value.as<int64_t>())
                    node.arguments[0].value = sizeNodes.constant(*size);
            }
            retypeNode(node);
        }
        std::move(sizeNodes).prepend();
        keepRanges();
    }

private:
    const Graph& source() const { return m_sizes.program().graph; }

    std::optional<Expression> expressionOf(const std::string& number) const {
        const ValueType& type = source().typeOf(number);
        return type.symbolic ? parseSize(type.symbolic->value) : std::nullopt;
    }

    bool isNumberInput(const std::string& value) const {
        return source().typeOf(value).kind == ValueType::Kind::Int &&
               std::ranges::find(source().inputs, value, &Input::name) != source().inputs.end();
    }

    std::set<std::string> findCutNumbers() const {
        std::set<std::string> numbers;
        for (const Node& node : m_graph.nodes) {
            for (std::string& operand : node.operands()) {
                if (m_graph.types.contains(operand))
                    continue;
                if (source().typeOf(operand).kind == ValueType::Kind::Object ||
                    !m_sizes.recording().numbers.contains(operand))
                    throw CutError("the value {} is neither a tensor nor a number, so it cannot be cut",
                                   operand);
                numbers.insert(std::move(operand));
            }
        }
        return numbers;
    }

    SymbolUses findUses(const std::vector<std::string>& pinned) const {
        SymbolUses uses{.all = expressionsIn(m_graph)};
        for (const Input* input : m_graph.userInputs()) {
            const auto& symbolic = m_graph.typeOf(input->name).symbolic;
            for (size_t axis = 0; symbolic && axis < symbolic->sizes.size(); ++axis) {
                if (auto size = parseSize(symbolic->sizes[axis]))
                    uses.inputSizes.push_back(std::move(*size));
            }
        }
        for (const std::string& number : m_cutNumbers) {
            if (const auto expression = expressionOf(number)) {
                (isNumberInput(number) ? uses.inputSizes : uses.cutNumbers).push_back(*expression);
                uses.all.push_back(*expression);
            }
        }
        for (const std::string& value : pinned)
            uses.pinned.merge(symbolsIn(source().typeOf(value)));
        for (const auto& [symbol, node] : m_sizes.sources()) {
            if (std::ranges::find(m_graph.nodes, node, &Node::name) != m_graph.nodes.end())
                uses.pinned.insert(symbol);
        }
        return uses;
    }

    bool isDynamic(const Expression& expression) const {
        const Symbols symbols = expression.symbols();
        return !symbols.empty() &&
               std::ranges::all_of(symbols, [&](const auto& symbol) { return m_binding.isBound(symbol); });
    }

    void addNumberInputs() {
        for (const std::string& number : m_cutNumbers) {
            const auto expression = expressionOf(number);
            if (!isNumberInput(number) || !expression || !isDynamic(m_binding.rewrite(*expression)))
                continue;
            m_graph.inputs.push_back({.name = number});
            retypeInput(m_graph.types[number] = m_sizes.recordedType(number));
            m_candidate.exampleInputs->push_back(m_sizes.recording().numbers.at(number));
        }
    }

    Argument standInFor(const std::string& number, SizeNodes& sizeNodes) const {
        if (const auto expression = expressionOf(number)) {
            if (const Expression rewritten = m_binding.rewrite(*expression); isDynamic(rewritten))
                return sizeNodes.compute(rewritten);
        }
        return toArgument(m_sizes.recording().numbers.at(number));
    }

    void retypeInput(ValueType& type) const {
        if (!type.symbolic)
            return;
        SymbolicType symbolic = *type.symbolic;
        for (std::string& text : symbolic.sizes) {
            if (const auto size = parseSize(text))
                text = m_binding.rewriteInputSize(*size).toSymPy();
        }
        type.symbolic = std::make_shared<const SymbolicType>(std::move(symbolic));
        retype(type, {});
    }

    /// A symbol that depends on data reaches a node only through its operands.
    void retypeNode(Node& node) {
        Symbols live;
        for (const auto& [symbol, sourceNode] : m_sizes.sources()) {
            if (sourceNode == node.name)
                live.insert(symbol);
        }
        for (const std::string& operand : node.operands())
            live.merge(symbolsIn(m_graph.typeOf(operand)));
        std::erase_if(live, [&](const std::string& symbol) { return m_binding.isBound(symbol); });
        for (const std::string& result : node.results) {
            if (!result.empty())
                retype(m_graph.types.at(result), live);
        }
        retypeSubgraphs(node, live);
    }

    void retypeSubgraphs(Node& node, const Symbols& live) const {
        editBodies(node, [&](Graph& body) {
            for (auto& [name, type] : body.types)
                retype(type, live);
            for (Node& inner : body.nodes)
                retypeSubgraphs(inner, live);
        });
    }

    /// Rewrites the text, or clears it if it is now a number. Returns its value for the example inputs: NaN
    /// if that depends on data, and nothing if the type's own number must do.
    std::optional<double> rewrite(std::string& text, const Symbols& live) const {
        const auto original = parseSize(text);
        text.clear();
        if (!original)
            return std::nullopt;
        const Expression expression = m_binding.rewrite(*original, live);
        const Symbols symbols = expression.symbols();
        // A symbol without a source belongs to a subgraph.
        const auto isLost = [&](const std::string& symbol) {
            return m_sizes.sources().contains(symbol) && !live.contains(symbol) && !m_binding.isBound(symbol);
        };
        if (!symbols.empty() && std::ranges::none_of(symbols, isLost))
            text = expression.toSymPy();
        if (!text.empty() && std::ranges::any_of(symbols, dependsOnData))
            return NAN;
        return expression.evaluate(m_binding.values());
    }

    void retype(ValueType& type, const Symbols& live) const {
        if (!type.symbolic)
            return;
        SymbolicType symbolic = *type.symbolic;
        bool isAnyLeft = false;
        const auto update = [&](std::string& text, int64_t& number) {
            if (const auto value = rewrite(text, live))
                number = std::isnan(*value) ? kUnknownSize : static_cast<int64_t>(*value);
            isAnyLeft = isAnyLeft || !text.empty();
        };
        for (size_t axis = 0; axis < symbolic.sizes.size(); ++axis)
            update(symbolic.sizes[axis], type.shape.at(axis));
        for (size_t axis = 0; axis < symbolic.strides.size(); ++axis)
            update(symbolic.strides[axis], type.strides.at(axis));
        update(symbolic.offset, type.offset);
        if (const auto value = rewrite(symbolic.value, live))
            type.example = std::isnan(*value) ? Datum() : numberOfKind(type.kind, *value);
        isAnyLeft = isAnyLeft || !symbolic.value.empty();
        type.symbolic = isAnyLeft ? std::make_shared<const SymbolicType>(std::move(symbolic)) : nullptr;
    }

    /// Torch also lists a range for each derived size, such as 2*s0, which follows from its symbol's.
    void keepRanges() {
        for (const std::string& symbol : symbolsIn(m_graph)) {
            if (const auto range = m_binding.ranges().find(symbol); range != m_binding.ranges().end())
                m_candidate.ranges.insert(*range);
        }
    }

    const SymbolicSizes& m_sizes;
    Program& m_candidate;
    Graph& m_graph;
    std::set<std::string> m_cutNumbers;
    SymbolBinding m_binding;
};

} // namespace

void rebindSymbols(Program& candidate, const SymbolicSizes& sizes, const std::vector<std::string>& pinned,
                   NamePool& names) {
    Rebinder(sizes, candidate, pinned).run(names);
}

} // namespace fxsleuth::minifier

#include "core/builtin/pipeline/verifier.h"

#include "core/builtin/passes/state.h"
#include "core/builtin/passes/writes.h"
#include "core/builtin/pipeline/pass_selection.h"
#include "core/builtin/rules.h"
#include "core/graph/bodies.h"
#include "core/graph/expression.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

class Verifier {
public:
    Verifier(const Program& program, std::string_view pass)
        : m_isFunctional(hasReached(pass, "functionalise")), m_isDecomposed(hasReached(pass, "decompose")),
          m_hasLayouts(hasReached(pass, "choose-layouts")), m_isLowered(hasReached(pass, "lower")) {
        for (const Node& node : program.graph.nodes)
            m_userNodes.insert(node.name);
        for (const Input* input : program.graph.userInputs()) {
            if (!input->literal)
                learnSymbols(program.graph.typeOf(input->name));
        }
    }

    void verifyGraph(const Graph& graph, bool isBody) {
        for (const Input& input : graph.inputs)
            within("input", input.name, [&] { verifyInput(graph, input, isBody); });
        for (const Node& node : graph.nodes)
            within("node", node.name, [&] { verifyNode(graph, node); });
        for (const Output& output : graph.outputs) {
            const auto* value = output.value.as<ValueRef>();
            require(!m_isLowered ||
                        (value != nullptr && graph.typeOf(value->name).isTensor() && !isState(output)),
                    "an output is no tensor, or is state");
        }
    }

private:
    static void within(std::string_view kind, const std::string& name, const auto& check) {
        try {
            check();
        } catch (const Error& error) {
            throw Error("{} {}: {}", kind, printable(name), error.what());
        }
    }

    void learnSymbols(const ValueType& type) {
        for (size_t axis = 0;
             type.symbolic && axis < std::min(type.symbolic->sizes.size(), type.shape.size()); ++axis) {
            const std::optional<Expression> size = Expression::tryParse(type.symbolic->sizes[axis]);
            if (size && size->kind == Expression::Kind::Symbol && type.shape[axis] != kUnknownSize)
                m_symbols[size->name] = static_cast<double>(type.shape[axis]);
        }
    }

    /// For the example inputs, if they decide it.
    std::optional<double> valueOf(const std::string& sympy) {
        const auto [entry, isNew] = m_formulas.try_emplace(sympy);
        if (const auto formula = isNew ? Expression::tryParse(sympy) : std::nullopt) {
            entry->second = formula->evaluate([this](const std::string& symbol) {
                const auto found = m_symbols.find(symbol);
                return found == m_symbols.end() ? std::nullopt : std::optional(found->second);
            });
        }
        return entry->second;
    }

    void verifyType(const ValueType& type) {
        const bool hasFormulas = type.symbolic && !type.symbolic->sizes.empty();
        require(!hasFormulas || type.symbolic->sizes.size() == type.shape.size(),
                "its shape and its symbolic sizes differ in length");
        for (size_t axis = 0; axis < type.shape.size(); ++axis) {
            const int64_t size = type.shape[axis];
            if (!hasFormulas || type.symbolic->sizes[axis].empty()) {
                require(size >= 0, "its axis {} has neither a size nor a formula", axis);
                continue;
            }
            const std::string& formula = type.symbolic->sizes[axis];
            const std::optional<double> wanted = valueOf(formula);
            if (wanted && size != kUnknownSize && *wanted != static_cast<double>(size))
                throw Error("its axis {} has the size {}, but {} is {}", axis, size,
                            formatExpression(formula), *wanted);
        }
    }

    void verifyInput(const Graph& graph, const Input& input, bool isBody) {
        if (input.literal)
            return;
        const ValueType& type = graph.typeOf(input.name);
        verifyType(type);
        if (const Tensor* data = graph.findWeight(input.name)) {
            require(input.isWeight(), "it has data, but is no weight");
            if (data->dtype() != type.dtype || data->shape() != type.shape)
                throw Error("it is {}, but its data are {}", formatType(type),
                            formatType(ValueType::of(*data)));
        } else if (input.isWeight()) {
            require(m_isFunctional && !m_isLowered && !isBody, "it is a weight without data");
        }
    }

    void verifyNode(const Graph& graph, const Node& node) {
        for (const std::string& result : node.results) {
            if (!result.empty())
                verifyType(graph.typeOf(result));
        }
        for (const std::string& origin : node.origins)
            require(m_userNodes.contains(origin), "its origin {} is no node of the program", origin);
        for (const Graph* body : bodiesOf(node))
            verifyGraph(*body, true);

        require(node.op.starts_with("tfl.") == m_isLowered, "{} does not belong {} `lower`", node.op,
                m_isLowered ? "after" : "before");
        if (m_isLowered) {
            verifyLiteRtOperator(graph, node);
            return;
        }
        require(m_hasLayouts || !node.op.starts_with("nhwc."), "{} comes before `choose-layouts`", node.op);
        require(!m_isFunctional || !writesToOperands(node), "{} writes to an operand", node.op);
        require(!m_isDecomposed || findDecomposition(node.op) == nullptr || findLowering(node.op) != nullptr,
                "{} is no primitive", node.op);
    }

    bool m_isFunctional;
    bool m_isDecomposed;
    bool m_hasLayouts;
    bool m_isLowered;
    std::unordered_set<std::string_view> m_userNodes;
    std::unordered_map<std::string, double> m_symbols;
    std::unordered_map<std::string, std::optional<double>> m_formulas;
};

} // namespace

void verify(const Graph& graph, const Program& program, std::string_view pass) {
    validate(graph);
    Verifier(program, pass).verifyGraph(graph, false);
}

} // namespace fxsleuth::builtin

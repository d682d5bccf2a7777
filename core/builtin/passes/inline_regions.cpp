#include "core/builtin/builder.h"
#include "core/builtin/passes/autocast.h"
#include "core/builtin/passes/passes.h"
#include "core/builtin/passes/refusals.h"
#include "core/graph/bodies.h"
#include "core/torch/operators.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::builtin {
namespace {

/// What can stand in the node's place, if it is a region.
std::optional<Graph> contentsOf(const Node& node) {
    constexpr std::array kRegions{"wrap_with_autocast", "wrap_with_set_grad_enabled", "invoke_subgraph",
                                  "hints_wrapper"};
    if (!node.op.starts_with("higher_order.") ||
        std::ranges::count(kRegions, shortOperatorName(node.op)) == 0)
        return std::nullopt;
    const std::vector<const Graph*> bodies = bodiesOf(node);
    require(bodies.size() == 1, "the region {} has no body", node.name);
    // Autocast for another device does nothing to the CPU's tensors.
    const bool casts = node.op == "higher_order.wrap_with_autocast" && node.arguments.at(2).value.toBool() &&
                       node.arguments[0].value.toString() == "cpu";
    return casts ? withExplicitCasts(*bodies.front()) : *bodies.front();
}

/// What the region passes to its body, which is all that follows the body but names and hints.
ArgumentList operandsOf(const Node& region) {
    const auto isBody = [](const NamedArgument& named) { return named.value.as<Subgraph>() != nullptr; };
    const auto body = std::ranges::find_if(region.arguments, isBody);
    ArgumentList operands;
    const size_t skipped = region.op == "higher_order.invoke_subgraph" ? 2 : 1;
    for (const NamedArgument& named : std::span(body, region.arguments.end()) | std::views::drop(skipped)) {
        if (named.passing == NamedArgument::Passing::Keyword)
            continue;
        if (const auto* list = named.value.as<ArgumentList>())
            operands.insert(operands.end(), list->begin(), list->end());
        else if (const auto* keywords = named.value.as<ArgumentDict>())
            std::ranges::transform(*keywords, std::back_inserter(operands), &NamedArgument::value);
        else
            operands.push_back(named.value);
    }
    return operands;
}

/// Core ATen orders the checks of linear algebra by a token. Like any assertion, they are dropped.
bool isOrderedCheck(const Node& node) {
    if (node.op != "higher_order.with_effects" || node.arguments.size() < 2 || node.results.empty())
        return false;
    const auto* callee = node.arguments[1].value.as<OperatorRef>();
    return callee != nullptr && callee->op == "aten._linalg_check_errors.default";
}

class Inliner {
public:
    Inliner(Graph& graph, PassContext& context) : m_graph(graph), m_context(context), m_names(graph) {}

    bool run() {
        const auto resolve = [this](const std::string& name) { return resolved(name); };
        for (Node& node : std::exchange(m_graph.nodes, {}))
            add(std::move(node));
        for (Output& output : m_graph.outputs)
            output.value.replaceValues(resolve);
        dropIdleTokens();
        return m_hasChanged;
    }

private:
    void dropIdleTokens() {
        const auto hasEffects = [](const Node& node) { return node.op == "higher_order.with_effects"; };
        if (std::ranges::any_of(m_graph.nodes, hasEffects))
            return;
        std::erase_if(m_graph.inputs, [](const Input& input) { return input.kind == InputKind::Token; });
        std::erase_if(m_graph.outputs, [](const Output& output) { return output.kind == OutputKind::Token; });
    }

    Argument resolved(const std::string& name) const {
        const auto found = m_regionResults.find(name);
        return found == m_regionResults.end() ? Argument(ValueRef{name}) : found->second;
    }

    void add(Node node) {
        node.replaceOperands([this](const std::string& name) { return resolved(name); });
        if (isOrderedCheck(node)) {
            m_regionResults[node.results.front()] = node.arguments.front().value;
            m_hasChanged = true;
            return;
        }
        std::optional<Graph> body;
        try {
            body = contentsOf(node);
        } catch (const Error& error) {
            refuse(node, error.what(), m_context);
        }
        if (body) {
            addBody(node, *body);
            m_hasChanged = true;
        } else {
            libtorch::addDefaultArguments(node);
            m_graph.nodes.push_back(std::move(node));
        }
    }

    void addBody(const Node& region, const Graph& body) {
        const ArgumentList operands = operandsOf(region);
        require(operands.size() == body.inputs.size() && region.results.size() <= body.outputs.size(),
                "the region {} does not match its body", region.name);

        std::unordered_map<std::string, Argument> outer;
        for (size_t i = 0; i < operands.size(); ++i)
            outer[body.inputs[i].name] = operands[i];
        const auto toOuter = [&](const std::string& name) { return outer.at(name); };
        for (Node node : body.nodes) {
            node.replaceOperands(toOuter);
            for (std::string& result : node.results) {
                if (result.empty())
                    continue;
                const std::string inner = std::exchange(result, m_names.fresh(result));
                m_graph.types[result] = body.typeOf(inner);
                outer[inner] = ValueRef{result};
            }
            node.name = node.results.size() == 1 ? node.results.front() : m_names.fresh(node.name);
            node.origins = region.origins;
            add(std::move(node));
        }
        for (size_t i = 0; i < region.results.size(); ++i) {
            Argument value = body.outputs[i].value;
            value.replaceValues(toOuter);
            value.replaceValues([this](const std::string& name) { return resolved(name); });
            m_regionResults[region.results[i]] = value;
        }
    }

    Graph& m_graph;
    PassContext& m_context;
    NamePool m_names;
    std::unordered_map<std::string, Argument> m_regionResults;
    bool m_hasChanged = false;
};

} // namespace

bool inlineRegions(Graph& graph, PassContext& context) {
    return Inliner(graph, context).run();
}

} // namespace fxsleuth::builtin

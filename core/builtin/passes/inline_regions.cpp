#include "core/builtin/bodies.h"
#include "core/builtin/builder.h"
#include "core/builtin/passes/passes.h"
#include "core/torch/operators.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::builtin {
namespace {

/// Whether the node only runs its body. An autocast region for the CPU that is on changes element types.
bool isPlainRegion(const Node& node) {
    if (node.op == "higher_order.wrap_with_autocast") {
        const bool* isEnabled = node.arguments.size() > 2 ? node.arguments[2].value.as<bool>() : nullptr;
        const auto* device = isEnabled != nullptr ? node.arguments[0].value.as<std::string>() : nullptr;
        return device != nullptr && (!*isEnabled || *device != "cpu");
    }
    return node.op == "higher_order.wrap_with_set_grad_enabled" ||
           node.op == "higher_order.invoke_subgraph" || node.op == "higher_order.hints_wrapper";
}

/// What the region passes to its body, which is all that follows the body but names and hints.
ArgumentList operandsOf(const Node& region) {
    const auto isBody = [](const NamedArgument& named) { return named.value.as<Subgraph>() != nullptr; };
    const auto body = std::ranges::find_if(region.arguments, isBody);
    require(body != region.arguments.end(), "the region {} has no body", region.name);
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

class Inliner {
public:
    explicit Inliner(Graph& graph) : m_graph(graph), m_names(graph) {}

    bool run() {
        const auto resolve = [this](const std::string& name) { return resolved(name); };
        for (Node& node : std::exchange(m_graph.nodes, {}))
            add(std::move(node));
        for (Output& output : m_graph.outputs)
            output.value.replaceValues(resolve);
        return m_hasChanged;
    }

private:
    Argument resolved(const std::string& name) const {
        const auto found = m_regionResults.find(name);
        return found == m_regionResults.end() ? Argument(ValueRef{name}) : found->second;
    }

    void add(Node node) {
        node.replaceOperands([this](const std::string& name) { return resolved(name); });
        if (isPlainRegion(node)) {
            addBody(node);
            m_hasChanged = true;
        } else {
            libtorch::addDefaultArguments(node);
            m_graph.nodes.push_back(std::move(node));
        }
    }

    void addBody(const Node& region) {
        const ArgumentList operands = operandsOf(region);
        const Graph& body = *bodiesOf(region).front();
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
    NamePool m_names;
    std::unordered_map<std::string, Argument> m_regionResults;
    bool m_hasChanged = false;
};

} // namespace

bool inlineRegions(Graph& graph, PassContext& /*context*/) {
    return Inliner(graph).run();
}

} // namespace fxsleuth::builtin

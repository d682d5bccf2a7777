#include "core/builtin/builder.h"
#include "core/builtin/passes/passes.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// Whether the node only runs its body. An autocast region that is on changes element types.
bool isPlainRegion(const Node& node) {
    if (node.op == "higher_order.wrap_with_autocast") {
        const bool* isEnabled = node.arguments.size() > 2 ? node.arguments[2].value.as<bool>() : nullptr;
        return isEnabled != nullptr && !*isEnabled;
    }
    return node.op == "higher_order.wrap_with_set_grad_enabled";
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
        auto argument = std::ranges::find_if(region.arguments, [](const NamedArgument& named) {
            return named.value.as<Subgraph>() != nullptr;
        });
        require(argument != region.arguments.end(), "the region {} has no body", region.name);
        const Graph& body = *argument->value.as<Subgraph>()->graph;
        require(region.arguments.end() - argument - 1 == std::ssize(body.inputs) &&
                    region.results.size() <= body.outputs.size(),
                "the region {} does not match its body", region.name);

        std::unordered_map<std::string, Argument> outer;
        for (const Input& input : body.inputs)
            outer[input.name] = (++argument)->value;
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

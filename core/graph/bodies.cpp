#include "core/graph/bodies.h"

namespace fxsleuth {

std::vector<const Graph*> bodiesOf(const Node& node) {
    std::vector<const Graph*> bodies;
    for (const NamedArgument& argument : node.arguments) {
        if (const auto* subgraph = argument.value.as<Subgraph>())
            bodies.push_back(subgraph->graph.get());
    }
    return bodies;
}

void editBodies(Node& node, const std::function<void(Graph&)>& edit) {
    for (NamedArgument& argument : node.arguments) {
        if (const auto* subgraph = argument.value.as<Subgraph>()) {
            auto body = std::make_shared<Graph>(*subgraph->graph);
            edit(*body);
            argument.value = Subgraph{subgraph->name, std::move(body)};
        }
    }
}

void forEachNodeWithin(const Node& node, const std::function<void(const Node&)>& visit) {
    visit(node);
    for (const Graph* body : bodiesOf(node))
        forEachNodeWithin(*body, visit);
}

void forEachNodeWithin(const Graph& graph, const std::function<void(const Node&)>& visit) {
    for (const Node& node : graph.nodes)
        forEachNodeWithin(node, visit);
}

} // namespace fxsleuth

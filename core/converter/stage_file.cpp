#include "core/converter/stage_file.h"

#include "core/graph/bodies.h"
#include "core/graph/name_pool.h"
#include "core/pt2/pt2.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace fxsleuth {
namespace {

// Enough for shapes, axes and scalars, which a reader of the stage wants to see.
constexpr size_t kMaxStageWeightBytes = 1024;

/// A .pt2 needs a formula for a stride that is unknown. A stage keeps none, and no reader of it cares.
void settleStrides(Graph& graph) {
    for (auto& [name, type] : graph.types) {
        if (std::ranges::count(type.shape, kUnknownSize) + std::ranges::count(type.strides, kUnknownSize) > 0)
            type.strides.assign(type.shape.size(), 1);
        type.offset = std::max<int64_t>(type.offset, 0);
    }
    for (Node& node : graph.nodes)
        editBodies(node, settleStrides);
}

/// At any depth, each before those inside it.
void collectBodies(const Graph& graph, std::vector<std::shared_ptr<const Graph>>& bodies) {
    for (const Node& node : graph.nodes) {
        for (const NamedArgument& argument : node.arguments) {
            if (const auto* subgraph = argument.value.as<Subgraph>()) {
                bodies.push_back(subgraph->graph);
                collectBodies(*subgraph->graph, bodies);
            }
        }
    }
}

/// A body in a .pt2 has no weights, so they travel as the last constants of the outer graph.
Json liftBodyWeights(Graph& graph) {
    std::vector<std::shared_ptr<const Graph>> bodies;
    collectBodies(graph, bodies);
    NamePool names = bodies.empty() ? NamePool() : NamePool(graph);
    Json lifted = Json::array();
    for (size_t body = 0; body < bodies.size(); ++body) {
        for (size_t i = 0; i < bodies[body]->inputs.size(); ++i) {
            const Input& input = bodies[body]->inputs[i];
            if (const Tensor* data = bodies[body]->findWeight(input.name)) {
                const std::string name = names.fresh("lifted");
                graph.addConstant(name, *data);
                lifted.push_back({{"name", name}, {"body", body}, {"input", i}, {"target", input.target}});
            }
        }
    }
    return lifted;
}

void restoreBodyWeights(Graph& graph, const Json& lifted) {
    std::vector<std::shared_ptr<const Graph>> bodies;
    collectBodies(graph, bodies);
    for (const Json& weight : lifted) {
        // The reader has just made it, and nothing else holds it.
        Graph& body = *std::const_pointer_cast<Graph>(bodies.at(weight.at("body")));
        Input& input = body.inputs.at(weight.at("input"));
        input.kind = InputKind::Constant;
        input.target = weight.at("target");
        const std::string name = weight.at("name");
        if (const auto data = graph.weights.extract(name))
            body.weights[input.name] = data.mapped();
        graph.types.erase(name);
    }
    std::erase_if(graph.inputs,
                  [&](const Input& input) { return !input.literal && !graph.types.contains(input.name); });
}

} // namespace

Json writeStageGraph(const Graph& graph, const fs::path& file) {
    Program program{.graph = graph};
    // Stack traces would be most of the file, and a node's origins lead to them.
    for (Node& node : program.graph.nodes)
        node.metadata = nullptr;
    settleStrides(program.graph);
    // A .pt2 files weights by target, but in a stage several can come from one attribute, or from none.
    Json targets = Json::array();
    for (Input& input : program.graph.inputs)
        targets.push_back(std::exchange(input.target, input.isWeight() ? input.name : input.target));
    Json lifted = liftBodyWeights(program.graph);
    writePt2(program, file,
             {.maxWeightBytes = kMaxStageWeightBytes, .durability = AtomicFile::Durability::Scratch});
    return {{"file", file.string()}, {"targets", std::move(targets)}, {"body_weights", std::move(lifted)}};
}

std::shared_ptr<const Graph> readStageGraph(const Json& description) {
    auto graph = std::make_shared<Graph>(readPt2(description.at("file").get<std::string>()).graph);
    restoreBodyWeights(*graph, description.value("body_weights", Json::array()));
    for (size_t i = 0; i < graph->inputs.size(); ++i)
        graph->inputs[i].target = description.at("targets").at(i);
    return graph;
}

} // namespace fxsleuth

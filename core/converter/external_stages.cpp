#include "core/converter/external_stages.h"

#include "core/artifact/artifact.h"
#include "core/graph/bodies.h"
#include "core/pt2/decode.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <set>

namespace fxsleuth {
namespace {

constexpr size_t kListedNodes = 5;

struct Links {
    std::map<std::string, std::vector<std::string>> origins;
    std::set<std::string> inferredPositions;

    size_t operators = 0;
    std::vector<std::string> inferred;
    std::vector<std::string> missing;
};

std::string positionOf(const Node& node) {
    if (!node.metadata)
        return {};
    const auto found = node.metadata->find(kPositionKey);
    return found == node.metadata->end() ? std::string() : found->second;
}

/// An operator with a body, such as a delegate, comes from whatever its body does.
void link(Graph& graph, Links& links) {
    for (Node& node : graph.nodes) {
        const std::string position = positionOf(node);
        if (const auto found = links.origins.find(position); found != links.origins.end())
            node.origins = found->second;
        const bool takesFromBody = node.origins.empty();
        editBodies(node, [&](Graph& body) {
            link(body, links);
            std::set<std::string> known(node.origins.begin(), node.origins.end());
            for (const Node& inner : body.nodes) {
                std::ranges::copy_if(
                    inner.origins, std::back_inserter(node.origins),
                    [&](const std::string& origin) { return takesFromBody && known.insert(origin).second; });
            }
        });
        ++links.operators;
        if (node.origins.empty())
            links.missing.push_back(node.name);
        else if (links.inferredPositions.contains(position))
            links.inferred.push_back(node.name);
    }
}

std::string describe(const Links& links) {
    std::vector<std::string> parts;
    const auto add = [&](const std::vector<std::string>& nodes, std::string_view what) {
        if (nodes.empty())
            return;
        parts.push_back(
            fmt::format("{} for {} of {} ({}{})", what, nodes.size(), countOf(links.operators, "operator"),
                        fmt::join(std::span(nodes).first(std::min(nodes.size(), kListedNodes)), ", "),
                        nodes.size() > kListedNodes ? ", ..." : ""));
    };
    add(links.inferred, "the link to the model is inferred");
    add(links.missing, "there is no link to the model");
    return printable(fmt::to_string(fmt::join(parts, "; ")));
}

Graph readMethod(const Json& message) {
    ArtifactContents contents = readArtifact(message.at("artifact").get<std::string>());
    if (contents.methods.empty())
        throw Error("the artifact has no graph");
    const auto named = std::ranges::find(contents.methods, message.value("method", ""), &Program::method);
    return std::move((named != contents.methods.end() ? *named : contents.methods.front()).graph);
}

} // namespace

void readExternalStage(const Json& message, Stage& stage) {
    Links links;
    links.inferredPositions = message.value("inferred", links.inferredPositions);
    Graph graph;
    if (message.contains("artifact")) {
        graph = readMethod(message);
        message.at("origins").get_to(links.origins);
    } else {
        graph = pt2::decodeProgram(mapFile(message.at("graph_json").get<std::string>()).text()).graph;
    }
    link(graph, links);
    stage.note = describe(links);
    stage.graph = std::make_shared<const Graph>(std::move(graph));
}

} // namespace fxsleuth

#include "minifier/hunt/subject.h"

#include "core/graph/print.h"
#include "minifier/search/companions.h"
#include "minifier/trials/digest.h"

namespace fxsleuth::minifier {
namespace {

/// The call without its names.
std::string kindOf(const Graph& graph, const Node& node) {
    std::string kind = node.op;
    for (NamedArgument argument : node.arguments) {
        argument.value.replaceValues([&](const std::string& value) -> Argument {
            return (graph.weights.contains(value) ? "weight " : "") + formatType(graph.typeOf(value));
        });
        const auto* body = argument.value.as<Subgraph>();
        kind += ' ' + argument.name + '=';
        if (body == nullptr) {
            kind += formatArgument(argument.value);
            continue;
        }
        for (const Node& inner : body->graph->nodes)
            kind += kindOf(*body->graph, inner);
    }
    return kind;
}

SearchSpace searchSpaceOf(const std::vector<Model>& methods) {
    std::unordered_map<std::string, size_t> numbers;
    const auto numberOf = [&](std::string text) {
        return numbers.emplace(std::move(text), numbers.size()).first->second;
    };
    std::vector<SearchSpace::Point> points;
    for (size_t method = 0; method < methods.size(); ++method) {
        const Graph& graph = methods[method].graph();
        const GraphIndex index(graph);
        const auto companions = findCompanions(graph);
        const size_t first = points.size();
        for (size_t node = 0; node < graph.nodes.size(); ++node) {
            SearchSpace::Point point{.neighbours = index.producers(node),
                                     .companions = companions[node],
                                     .op = numberOf(graph.nodes[node].op),
                                     .kind = numberOf(kindOf(graph, graph.nodes[node])),
                                     .method = method};
            std::ranges::copy(index.consumers(node), std::back_inserter(point.neighbours));
            for (std::vector<size_t>* others : {&point.neighbours, &point.companions})
                std::ranges::for_each(*others, [&](size_t& other) { other += first; });
            points.push_back(std::move(point));
        }
    }
    return SearchSpace(std::move(points));
}

} // namespace

Subject::Subject(const Model& model, Reference& reference, TorchRelease release, Limits limits)
    : m_space(searchSpaceOf(model.allMethods())), m_reference(reference), m_release(release),
      m_limits(std::move(limits)) {
    size_t first = 0;
    for (const Model& method : model.allMethods()) {
        const size_t end = first + method.graph().nodes.size();
        m_methods.push_back({.model = method, .nodes = nodeRange(first, end)});
        first = end;
    }
}

const Node& Subject::node(size_t position) const {
    const Method& method = m_methods[m_space[position].method];
    return method.model.graph().nodes[position - method.nodes.front()];
}

std::vector<std::string> Subject::namesOf(const NodeSet& nodes) const {
    std::vector<std::string> names;
    for (const size_t position : nodes)
        names.push_back(node(position).name);
    return names;
}

std::vector<std::string> Subject::operatorsOf(const NodeSet& nodes) const {
    std::vector<std::string> operators;
    for (const size_t position : nodes)
        operators.push_back(node(position).op);
    return operators;
}

NodeSet Subject::find(const std::vector<std::string>& names, const NodeSet& nodes) const {
    const std::unordered_set<std::string_view> wanted(names.begin(), names.end());
    NodeSet found = nodes;
    std::erase_if(found, [&](size_t position) {
        return m_space[position].method != m_space[nodes.front()].method ||
               !wanted.contains(node(position).name);
    });
    return found;
}

Candidate Subject::candidate(const NodeSet& nodes) {
    return {digestOf(std::as_bytes(std::span(nodes))), nodes.size(), [this, nodes] { return cut(nodes); }};
}

NodeSet Subject::seededNodes() const {
    NodeSet seeded;
    for (const Method& method : m_methods) {
        if (method.recording)
            std::ranges::copy(find(method.recording->seededNodes, method.nodes), std::back_inserter(seeded));
    }
    return seeded;
}

Model Subject::cut(const NodeSet& nodes) {
    std::vector<Model> parts;
    for (Method& method : m_methods) {
        const NodeSet kept = intersectionOf(nodes, method.nodes);
        // Among several, a method that stays whole needs no run of the reference.
        if (!kept.empty())
            parts.push_back(m_methods.size() > 1 && kept == method.nodes ? method.model : cut(method, kept));
    }
    return parts.front().withOtherMethods({parts.begin() + 1, parts.end()});
}

Model Subject::cut(Method& method, NodeSet nodes) {
    if (!method.cutter) {
        method.recording = std::make_unique<Recording>(m_reference.recordOrSeed(method.model, m_limits));
        method.cutter = std::make_unique<Cutter>(method.model.program(), *method.recording);
    }
    for (size_t& position : nodes)
        position -= method.nodes.front();
    return Model::store(method.cutter->cut(nodes).program, method.model.options().operators, m_release);
}

} // namespace fxsleuth::minifier

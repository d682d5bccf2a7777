#include "viewers/navigation/indexed_graph.h"

namespace fxsleuth::viewers {
namespace {

/// Numbers all that a trace can reach: the nodes, then the inputs, then the outputs as one.
class Flow {
public:
    explicit Flow(const IndexedGraph& indexed)
        : m_indexed(indexed), m_graph(indexed.graph()), m_index(indexed.index()),
          m_firstInput(m_graph.nodes.size()), m_outputs(m_firstInput + m_graph.inputs.size()) {}

    size_t size() const { return m_outputs + 1; }

    std::vector<size_t> placesOf(const OriginSet& origins) const {
        std::vector<size_t> places = m_indexed.nodesFrom(origins);
        for (const Input& input : m_graph.inputs) {
            if (origins.contains(input.name))
                places.push_back(placeOf(input));
        }
        if (origins.contains(kReturnOrigin))
            places.push_back(m_outputs);
        return places;
    }

    std::vector<std::string> originsAt(size_t place) const {
        if (place < m_firstInput)
            return originsOf(m_graph.nodes[place]);
        return {place == m_outputs ? kReturnOrigin : m_graph.inputs[place - m_firstInput].name};
    }

    std::vector<size_t> producersOf(size_t place) const {
        std::vector<size_t> found;
        const auto add = [&](const std::string& value) {
            if (const std::optional<size_t> producer = m_index.producerOf(value))
                found.push_back(*producer);
            else if (const Input* input = m_index.findInput(value); input != nullptr && !input->isWeight())
                found.push_back(placeOf(*input));
        };
        if (place < m_firstInput) {
            for (const NamedArgument& argument : m_graph.nodes[place].arguments)
                argument.value.forEachValue(add);
        } else if (place == m_outputs) {
            for (const Output& output : m_graph.outputs)
                output.value.forEachValue(add);
        }
        return found;
    }

    std::vector<size_t> consumersOf(size_t place) const {
        std::vector<size_t> found;
        const auto add = [&](const std::string& value) {
            std::ranges::copy(m_index.usersOf(value), std::back_inserter(found));
            if (m_index.isOutput(value))
                found.push_back(m_outputs);
        };
        if (place < m_firstInput)
            std::ranges::for_each(m_graph.nodes[place].results, add);
        else if (place != m_outputs)
            add(m_graph.inputs[place - m_firstInput].name);
        return found;
    }

private:
    size_t placeOf(const Input& input) const { return m_firstInput + (&input - m_graph.inputs.data()); }

    const IndexedGraph& m_indexed;
    const Graph& m_graph;
    const GraphIndex& m_index;
    size_t m_firstInput;
    size_t m_outputs;
};

} // namespace

void IndexedGraph::build() const {
    std::call_once(m_built, [this] {
        m_index.emplace(*m_graph);
        for (size_t position = 0; position < m_graph->nodes.size(); ++position) {
            const Node& node = m_graph->nodes[position];
            if (node.origins.empty())
                m_nodesByOrigin[node.name].push_back(position);
            for (const std::string& origin : node.origins)
                m_nodesByOrigin[origin].push_back(position);
        }
    });
}

const GraphIndex& IndexedGraph::index() const {
    build();
    return *m_index;
}

std::vector<size_t> IndexedGraph::nodesFrom(const OriginSet& origins) const {
    build();
    std::vector<size_t> nodes;
    for (const std::string& origin : origins) {
        if (const auto found = m_nodesByOrigin.find(origin); found != m_nodesByOrigin.end())
            nodes.insert(nodes.end(), found->second.begin(), found->second.end());
    }
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
}

const Node* IndexedGraph::firstNodeFrom(std::string_view origin) const {
    build();
    const auto found = m_nodesByOrigin.find(origin);
    return found == m_nodesByOrigin.end() ? nullptr : &m_graph->nodes[found->second.front()];
}

Trace trace(const IndexedGraph& graph, const OriginSet& start, TraceDirection direction, int steps) {
    const Flow flow(graph);
    std::vector<size_t> frontier = flow.placesOf(start);
    std::vector<bool> isSeen(flow.size());
    for (const size_t place : frontier)
        isSeen[place] = true;
    Trace result;
    for (int step = 0; !frontier.empty(); ++step) {
        std::vector<size_t> next;
        for (const size_t place : frontier) {
            for (const size_t neighbour :
                 direction == TraceDirection::Producers ? flow.producersOf(place) : flow.consumersOf(place)) {
                if (!isSeen[neighbour])
                    next.push_back(neighbour);
                isSeen[neighbour] = true;
            }
        }
        if (step == steps) {
            result.isComplete = next.empty();
            break;
        }
        for (const size_t place : next) {
            for (std::string& origin : flow.originsAt(place))
                result.found.insert(std::move(origin));
        }
        frontier = std::move(next);
    }
    return result;
}

} // namespace fxsleuth::viewers

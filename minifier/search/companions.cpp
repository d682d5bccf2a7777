#include "minifier/search/companions.h"

#include "core/graph/graph_index.h"
#include "core/graph/operator_families.h"

#include <algorithm>
#include <set>

namespace fxsleuth::minifier {
namespace {

using Companions = std::vector<std::vector<size_t>>;

// Quantisers leave no boundary within what they fuse, such as convolution, addition and activation.
constexpr size_t kMaxFusedNodes = 3;

void joinQuantisedOutput(const Graph& graph, const GraphIndex& index, size_t first, Companions& companions) {
    std::vector<size_t> chain{first};
    while (chain.size() <= kMaxFusedNodes) {
        std::vector<size_t> next = index.consumers(chain.back());
        // Assertions and size queries lead nowhere.
        std::erase_if(next, [&](size_t node) {
            return std::ranges::none_of(graph.nodes[node].results, [&](const std::string& result) {
                return !result.empty() && graph.typeOf(result).isTensor();
            });
        });
        const auto end =
            std::ranges::find_if(next, [&](size_t node) { return quantises(graph.nodes[node]); });
        if (end != next.end()) {
            chain.push_back(*end);
            for (size_t link = 1; link < chain.size(); ++link)
                companions[chain[link - 1]].push_back(chain[link]);
            return;
        }
        if (next.size() != 1)
            return;
        chain.push_back(next[0]);
    }
}

void joinQuantised(const Graph& graph, const GraphIndex& index, Companions& companions) {
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        const bool isBoundary = quantises(node) || dequantises(node);
        for (const size_t producer : index.producers(position)) {
            const Node& source = graph.nodes[producer];
            // A boundary keeps its other half, and the node that chooses its scale.
            if (isBoundary ? isQuantisation(source) && !dequantises(source) : dequantises(source))
                companions[position].push_back(producer);
        }
        if (!isBoundary && !companions[position].empty())
            joinQuantisedOutput(graph, index, position, companions);
        if (quantises(node)) {
            const std::vector<size_t>& users = index.consumers(position);
            const auto half =
                std::ranges::find_if(users, [&](size_t user) { return dequantises(graph.nodes[user]); });
            if (half != users.end())
                companions[position].push_back(*half);
        }
    }
}

struct Composite {
    std::vector<size_t> inputs;
    std::vector<size_t> outputs;
};

std::map<std::string, Composite> findComposites(const Graph& graph) {
    std::map<std::string, Composite> composites;
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        if (!isCompositeMarker(node.op))
            continue;
        const Argument* id = node.findArgument("id");
        const Argument* isInput = node.findArgument("is_input");
        if (id == nullptr || id->as<std::string>() == nullptr || isInput == nullptr ||
            isInput->as<bool>() == nullptr)
            continue;
        Composite& composite = composites[id->toString()];
        (isInput->toBool() ? composite.inputs : composite.outputs).push_back(position);
    }
    return composites;
}

/// The markers, and the nodes on a path from an input's marker to an output's.
std::set<size_t> membersOf(const Composite& composite, const GraphIndex& index) {
    std::set<size_t> members(composite.inputs.begin(), composite.inputs.end());
    std::set<size_t> reached = members;
    const size_t last = composite.outputs.empty() ? 0 : composite.outputs.back();
    // A set is walked in order, and a consumer comes after its producer.
    for (auto node = reached.begin(); node != reached.end() && *node < last; ++node)
        reached.insert(index.consumers(*node).begin(), index.consumers(*node).end());
    for (std::vector<size_t> pending = composite.outputs; !pending.empty();) {
        const size_t node = pending.back();
        pending.pop_back();
        if (members.insert(node).second)
            std::ranges::copy_if(index.producers(node), std::back_inserter(pending),
                                 [&](size_t producer) { return reached.contains(producer); });
    }
    return members;
}

void joinComposite(const Composite& composite, const GraphIndex& index, Companions& companions) {
    const size_t leader = (composite.outputs.empty() ? composite.inputs : composite.outputs).front();
    for (const size_t member : membersOf(composite, index))
        companions[leader].push_back(member);
    for (const auto* markers : {&composite.inputs, &composite.outputs}) {
        for (const size_t marker : *markers)
            companions[marker].push_back(leader);
    }
}

} // namespace

Companions findCompanions(const Graph& graph) {
    const GraphIndex index(graph);
    Companions companions(graph.nodes.size());
    joinQuantised(graph, index, companions);
    for (const auto& [id, composite] : findComposites(graph))
        joinComposite(composite, index, companions);
    return companions;
}

} // namespace fxsleuth::minifier

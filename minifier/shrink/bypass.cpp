#include "core/graph/graph_index.h"
#include "core/graph/uses.h"
#include "minifier/shrink/lab.h"
#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/shrink.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr int kBypassTrials = 12;

bool areAlike(const ValueType& a, const ValueType& b) {
    if (!a.isTensor() || !b.isTensor() || a.dtype != b.dtype || a.shape != b.shape)
        return false;
    return std::ranges::all_of(firstNumbers(a.shape.size()), [&](size_t axis) {
        return sizeExpression(a, axis) == sizeExpression(b, axis);
    });
}

/// The operand that the node's users could read instead. One that no other node makes or reads will not do:
/// that is a deletion, which the search has tried.
std::optional<std::string> findStandIn(const Graph& graph, const GraphIndex& index, const Node& node) {
    if (node.results.size() != 1 || node.results[0].empty() || index.usersOf(node.results[0]).empty())
        return std::nullopt;
    std::optional<std::string> shared;
    for (const std::string& operand : node.operands()) {
        if (!areAlike(graph.typeOf(operand), graph.typeOf(node.results[0])))
            continue;
        if (index.producerOf(operand))
            return operand;
        if (!shared && index.usersOf(operand).size() > 1)
            shared = operand;
    }
    return shared;
}

class Bypasser {
public:
    Bypasser(Program program, const std::vector<std::string>& pinned)
        : m_program(std::move(program)), m_pinned(pinned) {}

    /// Returns whether the node is still there and has a stand-in.
    bool bypass(const std::string& name) {
        Graph& graph = m_program.graph;
        const auto node = std::ranges::find(graph.nodes, name, &Node::name);
        const auto standIn =
            node == graph.nodes.end() ? std::nullopt : findStandIn(graph, GraphIndex(graph), *node);
        if (!standIn)
            return false;
        replaceUses(graph, node->results[0], ValueRef{*standIn});
        remove(node - graph.nodes.begin());
        return true;
    }

    Program finish() && {
        removeUnusedInputs(m_program);
        return std::move(m_program);
    }

private:
    /// With the nodes that only it needed. A pinned one stays, as an output.
    void remove(size_t position) {
        Graph& graph = m_program.graph;
        const Node node = graph.nodes[position];
        graph.nodes.erase(graph.nodes.begin() + static_cast<ptrdiff_t>(position));
        for (const std::string& result : node.results)
            graph.types.erase(result);
        for (const std::string& operand : node.operands()) {
            const auto orphan = findOrphan(operand);
            if (!orphan)
                continue;
            if (std::ranges::find(m_pinned, graph.nodes[*orphan].name) == m_pinned.end())
                remove(*orphan);
            else if (graph.typeOf(operand).isTensor())
                graph.outputs.push_back({.value = ValueRef{operand}});
        }
    }

    /// The value's producer, if nothing needs any of its results.
    std::optional<size_t> findOrphan(const std::string& value) const {
        const Graph& graph = m_program.graph;
        const GraphIndex index(graph);
        const auto producer = graph.types.contains(value) ? index.producerOf(value) : std::nullopt;
        const auto isNeeded = [&](const std::string& result) {
            return !result.empty() && (!index.usersOf(result).empty() || index.isOutput(result));
        };
        return producer && std::ranges::none_of(graph.nodes[*producer].results, isNeeded) ? producer
                                                                                          : std::nullopt;
    }

    Program m_program;
    const std::vector<std::string>& m_pinned;
};

} // namespace

void bypassNodes(Workpiece& workpiece, const std::vector<std::string>& pinned) {
    std::vector<std::string> names;
    {
        const Graph& graph = workpiece.program().graph;
        const GraphIndex index(graph);
        for (const Node& node : graph.nodes) {
            if (std::ranges::find(pinned, node.name) == pinned.end() && findStandIn(graph, index, node))
                names.push_back(node.name);
        }
    }
    Lab lab(workpiece);
    if (names.empty() || !lab.canEdit())
        return;
    lab.allow(kBypassTrials);
    offerInHalves(firstNumbers(names.size()), [&](const std::vector<size_t>& group) {
        Bypasser bypasser(lab.program(), pinned);
        bool isAnyGone = false;
        for (const size_t item : group)
            isAnyGone |= bypasser.bypass(names[item]);
        if (!isAnyGone || !lab.hasTrials())
            return true;
        auto program = lab.vet(std::move(bypasser).finish());
        return program && lab.test(lab.store(std::move(*program)), "bypass", true) == Lab::Result::Fails;
    });
}

} // namespace fxsleuth::minifier

#include "core/builtin/passes/peephole.h"

#include "core/builtin/origins.h"
#include "core/builtin/passes/duplicates.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

void forEachOperand(const Node& node, const std::function<void(const std::string&)>& visit) {
    for (const NamedArgument& argument : node.arguments)
        argument.value.forEachValue(visit);
}

/// It reads no element, and lowering drops it.
bool readsOnlySize(const Node& node) {
    return node.op == "aten.sym_size.int";
}

class Sweep {
public:
    Sweep(Graph& graph, std::span<const Pattern> patterns, Duplicates duplicates)
        : m_graph(graph), m_patterns(patterns), m_duplicates(duplicates) {
        m_uses.reserve(graph.types.size());
        for (const Node& node : graph.nodes)
            countUses(node);
        for (const Output& output : graph.outputs) {
            output.value.forEachValue([&](const std::string& name) {
                ++m_uses[name];
                m_outputs.insert(name);
            });
        }
    }

    std::optional<Values> visit(const Call& call) {
        const Node& node = call.node;
        if (node.results.size() != 1 || node.results.front().empty())
            return std::nullopt;
        const size_t firstNew = m_graph.nodes.size();
        std::optional<Value> replacement = findReplacement({call, m_uses});
        if (!replacement)
            return std::nullopt;
        const Node* producer = call.builder.producerOf(replacement->name);
        const size_t position = producer != nullptr ? producer - m_graph.nodes.data() : 0;
        const bool isNew = producer != nullptr && position >= firstNew;
        require(isNew || !node.op.starts_with("tfl.") || !m_outputs.contains(node.results.front()),
                "each output needs an operator of its own");

        for (size_t i = firstNew; i < m_graph.nodes.size(); ++i)
            countUses(m_graph.nodes[i]);
        m_uses[replacement->name] += m_uses[node.results.front()];
        Node replaced = release(call);
        if (producer != nullptr && !isNew)
            mergeOrigins(m_graph.nodes[position], replaced);
        for (size_t i = firstNew; i < m_graph.nodes.size(); ++i)
            m_graph.nodes[i].origins = replaced.origins;
        return *replacement;
    }

private:
    void countUses(const Node& node) {
        if (!readsOnlySize(node))
            forEachOperand(node, [&](const std::string& name) { ++m_uses[name]; });
    }

    bool isQuantised(const Node& node) const {
        bool hasGrid = m_graph.typeOf(node.results.front()).quantisation != nullptr;
        forEachOperand(
            node, [&](const std::string& name) { hasGrid |= m_graph.typeOf(name).quantisation != nullptr; });
        return hasGrid;
    }

    std::optional<Value> findReplacement(const Site& site) {
        const size_t nodesBefore = m_graph.nodes.size();
        for (const Pattern& pattern : m_patterns) {
            if (pattern.op != site.node.op || isQuantised(site.node))
                continue;
            if (std::optional<Value> replacement = pattern.rule(site))
                return replacement;
            site.builder.truncate(nodesBefore);
        }
        if (m_duplicates == Duplicates::Keep)
            return std::nullopt;
        const std::optional<std::string> earlier = m_seen.findOrAdd(m_graph, site.node);
        // One that has been fused into its user is no longer counted, nor are its operands.
        return earlier && m_uses[*earlier] > 0 ? std::optional(site.builder.value(*earlier)) : std::nullopt;
    }

    /// Uncounts a replaced node's operands, and those of the nodes that only it needed. Returns a node with
    /// the origins of them all, in the graph's order.
    Node release(const Call& call) {
        std::vector<const Node*> gone{&call.node};
        for (size_t i = 0; i < gone.size(); ++i) {
            forEachOperand(*gone[i], [&](const std::string& name) {
                const Node* producer = --m_uses[name] == 0 ? call.builder.producerOf(name) : nullptr;
                if (producer != nullptr && producer->results.size() == 1 && m_graph.typeOf(name).isTensor())
                    gone.push_back(producer);
            });
        }
        std::sort(gone.begin() + 1, gone.end());
        std::rotate(gone.begin(), gone.begin() + 1, gone.end());
        Node all;
        for (const Node* node : gone)
            mergeOrigins(all, *node);
        return all;
    }

    Graph& m_graph;
    std::span<const Pattern> m_patterns;
    Duplicates m_duplicates;
    DuplicateFinder m_seen;
    std::unordered_map<std::string, int> m_uses;
    std::unordered_set<std::string> m_outputs;
};

} // namespace

std::optional<Node> Site::producer(const Value& value, std::string_view op) const {
    const Node* found = builder.producerOf(value.name);
    return found != nullptr && found->op == op ? std::optional(*found) : std::nullopt;
}

bool Site::isUsedOnce(const Value& value) const {
    const auto found = uses.find(value.name);
    return found != uses.end() && found->second == 1;
}

std::optional<Node> Site::soleProducer(const Value& value) const {
    const Node* found = builder.producerOf(value.name);
    return found != nullptr && isUsedOnce(value) ? std::optional(*found) : std::nullopt;
}

std::optional<Node> Site::soleProducer(const Value& value, std::string_view op) const {
    return isUsedOnce(value) ? producer(value, op) : std::nullopt;
}

Value Site::operandOf(const Node& other, size_t position) const {
    return builder.value(other.arguments.at(position).value.toValueName());
}

Value Site::add(Node edited) const {
    const Value result = builder.value(edited.results.at(0));
    return builder.add(edited.op, std::move(edited.arguments), result.dtype, result.shape);
}

Value Site::repeat(const std::vector<Node>& chain, Value x) const {
    for (size_t i = chain.size(); i-- > 0;) {
        Node link = chain[i];
        link.arguments.at(0).value = x;
        x = add(std::move(link));
    }
    return x;
}

bool applyPatterns(Graph& graph, PassContext& context, std::span<const Pattern> patterns,
                   Duplicates duplicates) {
    const auto mayMatch = [&](const Node& node) {
        return std::ranges::count(patterns, node.op, &Pattern::op) > 0;
    };
    if (duplicates == Duplicates::Keep && std::ranges::none_of(graph.nodes, mayMatch))
        return false;
    Sweep sweep(graph, patterns, duplicates);
    const size_t inputsBefore = graph.inputs.size();
    const bool hasChanged = rewrite(graph, [&](const Call& call) { return sweep.visit(call); });
    // A pattern that gave up may have left constants behind.
    if (hasChanged || graph.inputs.size() != inputsBefore)
        removeDeadCode(graph, context);
    return hasChanged;
}

std::optional<double> uniformValue(const Value& value) {
    const Tensor* data = value.constant();
    if (data == nullptr || data->count() == 0 || (!isFloating(value.dtype) && !isDiscrete(value.dtype)))
        return std::nullopt;
    // Memory that repeats with the period of one element. A weight is told by its first bytes.
    const Buffer memory = data->trimmed().storage();
    const size_t width = sizeOf(value.dtype);
    if (memory.text().substr(width) != memory.text().substr(0, memory.size() - width))
        return std::nullopt;
    return Tensor(value.dtype, {}, memory.slice(0, width)).toDoubles().front();
}

} // namespace fxsleuth::builtin

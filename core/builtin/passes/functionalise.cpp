#include "core/builtin/passes/passes.h"
#include "core/builtin/passes/refusals.h"
#include "core/builtin/passes/state.h"
#include "core/builtin/passes/strided_views.h"
#include "core/builtin/passes/views.h"
#include "core/builtin/passes/writes.h"
#include "core/graph/graph_index.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

bool isAssertion(const Node& node) {
    return node.op.starts_with("aten._assert") || node.op.starts_with("aten.sym_constrain_range");
}

/// These change how a tensor is seen, and none of its elements.
bool writesOnlyMetadata(const Node& node) {
    constexpr std::array kNames{"detach_", "squeeze_",  "unsqueeze_", "transpose_",
                                "t_",      "swapaxes_", "swapdims_"};
    return std::ranges::find(kNames, shortOperatorName(node.op)) != kNames.end();
}

/// Each write makes a new value for the tensor that owns the memory; views of it are then taken again.
class Functionaliser {
public:
    Functionaliser(Graph& graph, PassContext& context)
        : m_graph(graph), m_context(context), m_builder(graph, NamePool(graph)),
          m_source(std::exchange(graph.nodes, {})) {}

    bool run() {
        for (Node& node : m_source) {
            m_builder.setSource(node);
            try {
                visit(node);
            } catch (const Error& error) {
                keepRefused(node, error.what());
            }
        }
        for (Output& output : m_graph.outputs)
            output.value.replaceValues([this](const std::string& name) { return read(name); });
        for (const Input& input : m_graph.inputs) {
            if (m_versions[input.name] > 0)
                m_graph.outputs.push_back(mutationOf(input));
        }
        return m_hasChanged;
    }

private:
    struct View {
        /// Null for the result of an in-place operator, which is its operand under another name.
        const Node* node = nullptr;
        size_t result = 0;
        std::string parent;
        std::string owner;
        /// How many writes to the owner it has seen.
        int version = 0;
    };

    void visit(Node& node) {
        if (isAssertion(node)) {
            m_hasChanged = true;
            return;
        }
        if (updatesRunningStatistics(node))
            m_context.warn(
                "a norm updates its running statistics on each run; unless it should, export in eval mode");
        if (writesOnlyMetadata(node)) {
            node.op =
                node.op == "aten.transpose_.default" ? "aten.transpose.int" : replaceAll(node.op, "_.", ".");
            m_hasChanged = true;
        } else if (node.op == "aten.as_strided.default" && isReshapeInDisguise(m_graph, node)) {
            node.op = "aten.view.default";
            node.arguments.resize(2);
            m_hasChanged = true;
        }
        if (writesToOperands(node)) {
            replaceWrites(node);
            return;
        }
        m_builder.append(withCurrentOperands(node));
        const Sharing sharing = sharingOf(m_graph, node);
        for (size_t i = 0; sharing != Sharing::No && i < node.results.size(); ++i)
            addView(node.results[i], &node, i, viewedOperand(node, i));
        if (sharing == Sharing::DependsOnData)
            m_doubtfulOwners.insert(ownerOf(node.results[0]));
    }

    /// Later nodes need its results, and their own faults are worth hearing of.
    void keepRefused(Node node, const std::string& reason) {
        refuse(node, reason, m_context);
        if (node.results.empty() || m_builder.producerOf(node.results.front()) == nullptr)
            m_builder.append(std::move(node));
    }

    Output mutationOf(const Input& input) {
        if (!input.isWeight())
            return {OutputKind::InputMutation, read(input.name), input.name};
        const bool isParameter = input.kind == InputKind::Parameter;
        return {isParameter ? OutputKind::ParameterMutation : OutputKind::BufferMutation, read(input.name),
                input.target};
    }

    void replaceWrites(const Node& node) {
        m_hasChanged = true;
        const auto current = [this](const std::string& name) { return read(name); };
        const bool hasBodies = node.op.starts_with("higher_order.");
        for (const Write& write : appendWithoutWrites(m_graph, m_builder, node, current)) {
            const auto isAlias = [&](const std::string& name) {
                return ownerOf(name) == ownerOf(write.target);
            };
            require(!hasBodies || std::ranges::count_if(node.operands(), isAlias) == 1,
                    "it writes to an operand that shares its memory with another");
            const Value target = m_builder.value(write.target);
            if (target.count() == 0 && !m_views.contains(write.target)) {
                // Either nothing changes, or an empty `out` has grown and its result takes its place.
                m_current[write.target] = write.content;
                continue;
            }
            const Value content = m_builder.value(write.content);
            require(mayBeEqual(content.shape, target.shape), "it resizes a tensor in place");
            store(write.target, content);
            if (!write.alias.empty())
                addView(write.alias, nullptr, 0, write.target);
        }
    }

    void store(const std::string& target, const Value& written) {
        const std::string owner = ownerOf(target);
        require(!m_doubtfulOwners.contains(owner),
                "the data decide whether another tensor shares the memory that it writes to; clone it first");
        // Every view on the way up must be current before any of them changes.
        read(target);
        std::vector<std::pair<std::string, Value>> contents{{target, written}};
        while (contents.back().first != owner) {
            const View view = m_views.at(contents.back().first);
            Value content = contents.back().second;
            if (view.node != nullptr)
                content =
                    writeThrough(*view.node, view.result, m_builder.value(read(view.parent).name), content);
            contents.emplace_back(view.parent, std::move(content));
        }
        const int version = ++m_versions[owner];
        for (const auto& [name, content] : contents) {
            m_current[name] = content.name;
            if (name != owner)
                m_views.at(name).version = version;
        }
    }

    void addView(const std::string& name, const Node* node, size_t result, const std::string& parent) {
        const std::string owner = ownerOf(parent);
        m_views[name] = {node, result, parent, owner, m_versions[owner]};
    }

    std::string ownerOf(const std::string& name) const {
        const auto view = m_views.find(name);
        return view == m_views.end() ? name : view->second.owner;
    }

    Node withCurrentOperands(Node node) {
        node.replaceOperands([this](const std::string& name) { return read(name); });
        return node;
    }

    /// The value that holds what `name` holds now.
    ValueRef read(const std::string& name) {
        if (const auto found = m_views.find(name); found != m_views.end()) {
            View& view = found->second;
            if (view.version != m_versions[view.owner]) {
                m_current[name] = view.node == nullptr
                                      ? read(view.parent).name
                                      : m_builder.appendCopy(withCurrentOperands(*view.node)).at(view.result);
                view.version = m_versions[view.owner];
            }
        }
        const auto current = m_current.find(name);
        return {current == m_current.end() ? name : current->second};
    }

    Graph& m_graph;
    PassContext& m_context;
    Builder m_builder;
    std::vector<Node> m_source;
    std::unordered_map<std::string, View> m_views;
    std::unordered_set<std::string> m_doubtfulOwners;
    std::unordered_map<std::string, int> m_versions;
    std::unordered_map<std::string, std::string> m_current;
    bool m_hasChanged = false;
};

/// Gradients and the tokens of effects.
void refuseOtherOutputs(const Graph& graph, PassContext& context) {
    for (const Output& output : graph.outputs) {
        if (output.isForUser() || isState(output) || output.kind == OutputKind::InputMutation)
            continue;
        const GraphIndex index(graph);
        const auto* value = output.value.as<ValueRef>();
        const std::optional<size_t> producer =
            value != nullptr ? index.producerOf(value->name) : std::nullopt;
        context.refusals.push_back(
            {producer ? graph.nodes[*producer] : Node(),
             fmt::format("the program returns a {}, which the artifact would lose", nameOf(output.kind))});
    }
}

} // namespace

bool functionalise(Graph& graph, PassContext& context) {
    refuseOtherOutputs(graph, context);
    // No weight may be folded before it is known which of them change.
    auto weights = std::exchange(graph.weights, {});
    bool hasChanged = rewrite(graph, anchorStridedView,
                              [&](Node& node, const std::string& reason) { refuse(node, reason, context); });
    hasChanged |= Functionaliser(graph, context).run();
    graph.weights.merge(weights);

    std::ranges::stable_partition(graph.outputs, &Output::isForUser);
    for (const std::string& reason : turnIntoState(graph, writtenState(graph)))
        context.refusals.push_back({{}, reason});
    return hasChanged || std::ranges::any_of(graph.outputs, std::not_fn(&Output::isForUser));
}

} // namespace fxsleuth::builtin

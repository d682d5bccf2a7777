#include "core/artifact/artifact.h"
#include "core/graph/print.h"
#include "core/support/text.h"
#include "viewers/structure/module_stacks.h"
#include "viewers/structure/passes.h"

#include <fmt/format.h>

namespace fxsleuth::viewers {
namespace {

/// A bare index keeps its container's name: "features.3", not "3".
std::string relativePath(const std::string& path, const std::string& outer) {
    if (!path.starts_with(outer + "."))
        return path;
    const size_t lastLetter = path.find_last_not_of("0123456789.");
    if (lastLetter == std::string::npos)
        return path;
    return path.substr(lastLetter > outer.size() ? outer.size() + 1 : path.rfind('.', lastLetter) + 1);
}

std::string describeResults(const Graph& graph, const Node& node) {
    const auto first = std::ranges::find_if(node.results, [](const auto& name) { return !name.empty(); });
    if (first == node.results.end())
        return "no result";
    const std::string type = formatType(graph.typeOf(*first));
    return node.results.size() == 1 ? type : fmt::format("{} +{}", type, node.results.size() - 1);
}

/// Of control flow and regions, unless they are empty. A delegate's contents are not the graph's own nodes.
std::vector<const Subgraph*> bodiesOf(const Node& node) {
    std::vector<const Subgraph*> bodies;
    for (const NamedArgument& argument : node.arguments) {
        const auto* body = argument.value.as<Subgraph>();
        if (body != nullptr && argument.name != kDelegateContents && !body->graph->nodes.empty())
            bodies.push_back(body);
    }
    return bodies;
}

/// The values that a control-flow operator passes to each of its bodies, which follow the last of those.
std::vector<Argument> bodyArgumentsOf(const Node& node) {
    std::vector<Argument> passed;
    for (const NamedArgument& argument : node.arguments) {
        if (argument.value.as<Subgraph>() != nullptr)
            passed.clear();
        else if (const auto* list = argument.value.as<ArgumentList>())
            passed.insert(passed.end(), list->begin(), list->end());
        else
            passed.push_back(argument.value);
    }
    return passed;
}

/// The graph itself, or a body in it, whose names are its own.
struct Scope {
    Scope(const Graph& itsGraph, const Graph* model) : graph(itsGraph), nodes(itsGraph, model) {}

    size_t depthSharedBy(size_t begin, size_t end) const {
        size_t depth = nodes[begin].stack.size();
        for (size_t i = begin + 1; i < end; ++i)
            depth = std::min(depth, sharedDepth(nodes[begin].stack, nodes[i].stack));
        return depth;
    }

    const Graph& graph;
    ModuleStacks nodes;
    std::unordered_map<std::string, ItemId> producers;
    /// For a body: those of the operator that has it.
    const std::vector<std::string>* origins = nullptr;
};

class Nester {
public:
    Nester(const Graph& graph, const Graph* model) : m_model(model), m_top(graph, model) {}

    Nesting build() && {
        m_items.emplace_back();
        addInputs();
        addScope(m_top, kRootItem);
        addOutputs();
        for (size_t id = m_items.size() - 1; id > 0; --id) {
            Item& item = m_items[id];
            m_items[item.parent].nodeCount += item.nodeCount;
            if (item.isGroup())
                item.detail = countOf(item.nodeCount, "node");
        }
        std::ranges::stable_sort(m_flows, {}, &Flow::producer);
        return {std::move(m_items), std::move(m_flows)};
    }

private:
    ItemId add(ItemId parent, Item item) {
        const auto id = static_cast<ItemId>(m_items.size());
        item.parent = parent;
        m_items.push_back(std::move(item));
        m_items[parent].children.push_back(id);
        return id;
    }

    static std::optional<Flow> flowOf(const Scope& scope, const std::string& value) {
        const auto producer = scope.producers.find(value);
        if (producer == scope.producers.end())
            return std::nullopt;
        return Flow{.producer = producer->second, .type = &scope.graph.typeOf(value)};
    }

    void addFlow(const Scope& scope, const std::string& value, ItemId consumer) {
        if (const std::optional<Flow> flow = flowOf(scope, value))
            m_flows.push_back({flow->producer, consumer, flow->type});
    }

    static std::vector<std::string> drawnInputsOf(const Graph& graph) {
        std::vector<std::string> names;
        for (const Input& input : graph.inputs) {
            if (!input.isWeight() && !input.literal)
                names.push_back(input.name);
        }
        return names;
    }

    /// A converter may rename the inputs, but keeps their order.
    void addInputs() {
        const std::vector<std::string> names = drawnInputsOf(m_top.graph);
        const std::vector<std::string> inModel = m_model != nullptr ? drawnInputsOf(*m_model) : names;
        const OriginSet known(inModel.begin(), inModel.end());
        for (size_t i = 0; i < names.size(); ++i) {
            Item input{.kind = Item::Kind::Input,
                       .title = names[i],
                       .caption = "input",
                       .detail = formatType(m_top.graph.typeOf(names[i]))};
            if (known.contains(names[i]))
                input.origins = {names[i]};
            else if (names.size() == inModel.size())
                input.origins = {inModel[i]};
            m_top.producers[names[i]] = add(kRootItem, std::move(input));
        }
    }

    void addOutputs() {
        for (const Output& output : m_top.graph.outputs) {
            const auto* value = output.value.as<ValueRef>();
            const ItemId id =
                add(kRootItem, {.kind = Item::Kind::Output,
                                .title = output.isForUser() ? "output" : output.target,
                                .caption = std::string(output.isForUser() ? "" : nameOf(output.kind)),
                                .detail = value != nullptr ? formatType(m_top.graph.typeOf(value->name))
                                                           : formatArgument(output.value),
                                .origins = {kReturnOrigin}});
            output.value.forEachValue([&](const std::string& name) { addFlow(m_top, name, id); });
        }
    }

    void addScope(Scope& scope, ItemId parent) {
        if (const size_t count = scope.nodes.size(); count > 0)
            addNodes(scope, parent, 0, count, scope.depthSharedBy(0, count));
    }

    /// A group is a run of consecutive nodes, so groups can never feed each other in a cycle.
    void addNodes(Scope& scope, ItemId parent, size_t begin, size_t end, size_t depth) {
        const ModuleStacks& nodes = scope.nodes;
        const std::string outer = depth == 0 ? "" : nodes[begin].stack[depth - 1]->path;
        for (size_t first = begin, last = begin; first < end; first = last) {
            const ModuleStack stack = nodes[first].stack;
            ++last;
            while (last < end && sharedDepth(stack, nodes[last].stack) > depth)
                ++last;
            if (last - first == 1 && (stack.size() <= depth || bodiesOf(*nodes[first].node).empty())) {
                const bool namesModule = stack.size() > (end - begin == 1 && parent == kRootItem ? 0 : depth);
                addNode(scope, parent, nodes[first],
                        namesModule ? relativePath(stack.back()->path, outer) : "");
                continue;
            }
            const size_t innerDepth = scope.depthSharedBy(first, last);
            const ModuleFrame& frame = *stack[innerDepth - 1];
            const std::string call = frame.call > 0 ? fmt::format(" (call {})", frame.call + 1LL) : "";
            const ItemId group = add(parent, {.title = relativePath(frame.path, outer) + call,
                                              .caption = frame.type.substr(frame.type.rfind('.') + 1),
                                              .path = frame.path});
            addNodes(scope, group, first, last, innerDepth);
        }
    }

    /// A node in a body is known to the rest of the window by its operator, unless that came from many nodes.
    std::vector<std::string> originsIn(const Scope& scope, const Node& node) const {
        if (scope.origins == nullptr)
            return m_model != nullptr ? node.origins : originsOf(node);
        return node.origins.empty() && scope.origins->size() == 1 ? *scope.origins : node.origins;
    }

    /// Bodies stand between their operator and its operands: they read those, and it reads their results.
    void addNode(Scope& scope, ItemId parent, const ModuleStacks::Entry& entry, std::string module) {
        const Node& node = *entry.node;
        const bool isInBody = scope.origins != nullptr;
        const std::vector<std::string> origins = originsIn(scope, node);
        std::vector<std::string> operands = node.operands();
        std::vector<Flow> results;
        for (const Subgraph* body : bodiesOf(node)) {
            Scope inner(*body->graph, nullptr);
            inner.origins = &origins;
            const std::vector<Argument> passed = bodyArgumentsOf(node);
            for (size_t i = 0; i < passed.size() && passed.size() == inner.graph.inputs.size(); ++i) {
                const auto* value = passed[i].as<ValueRef>();
                if (const auto flow = value != nullptr ? flowOf(scope, value->name) : std::nullopt) {
                    inner.producers[inner.graph.inputs[i].name] = flow->producer;
                    std::erase(operands, value->name);
                }
            }
            addScope(inner, add(parent, {.title = body->name,
                                         .caption = fmt::format("body of {}", shortOperatorName(node.op))}));
            for (const Output& output : inner.graph.outputs) {
                output.value.forEachValue([&](const std::string& value) {
                    if (const std::optional<Flow> flow = flowOf(inner, value))
                        results.push_back(*flow);
                });
            }
        }
        const ItemId id =
            add(parent, {.kind = Item::Kind::Node,
                         .title = std::string(shortOperatorName(node.op)),
                         .caption = std::move(module),
                         .detail = describeResults(scope.graph, node),
                         .path = isInBody || entry.stack.empty() ? "" : entry.stack.back()->path,
                         .node = isInBody ? nullptr : &node,
                         .origins = origins,
                         .nodeCount = 1});
        for (const Flow& flow : results)
            m_flows.push_back({flow.producer, id, flow.type});
        for (const std::string& operand : operands)
            addFlow(scope, operand, id);
        for (const std::string& result : node.results)
            scope.producers[result] = id;
    }

    const Graph* m_model;
    Scope m_top;
    std::vector<Item> m_items;
    std::vector<Flow> m_flows;
};

} // namespace

Nesting nestByModules(const Graph& graph, const Graph* model) {
    return Nester(graph, model).build();
}

} // namespace fxsleuth::viewers

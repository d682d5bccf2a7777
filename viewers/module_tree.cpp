#include "viewers/module_tree.h"

#include "core/graph/print.h"
#include "core/support/text.h"
#include "viewers/structure/module_stacks.h"
#include "viewers/structure/passes.h"

#include <fmt/format.h>

namespace fxsleuth::viewers {
namespace {

constexpr size_t kFewBoxes = 6;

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

class TreeBuilder {
public:
    TreeBuilder(const Graph& graph, const Graph* model)
        : m_graph(graph), m_model(model), m_nodes(graph, model) {}

    std::vector<Item> build() && {
        m_items.push_back({.nodeCount = m_nodes.size()});
        addInputs();
        if (m_nodes.size() > 0)
            addNodes(kRootItem, 0, m_nodes.size(), depthSharedBy(0, m_nodes.size()));
        addOutputs();
        std::ranges::stable_sort(m_flows, {}, &Flow::producer);
        foldGroups(m_items, m_flows);
        addLinks(m_items, m_flows);
        return std::move(m_items);
    }

private:
    ItemId add(ItemId parent, Item item) {
        const auto id = static_cast<ItemId>(m_items.size());
        item.parent = parent;
        m_items.push_back(std::move(item));
        m_items[parent].children.push_back(id);
        return id;
    }

    void addFlow(const std::string& value, ItemId consumer) {
        if (const auto producer = m_producers.find(value); producer != m_producers.end())
            m_flows.push_back({producer->second, consumer, &m_graph.typeOf(value)});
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
        const std::vector<std::string> names = drawnInputsOf(m_graph);
        const std::vector<std::string> inModel = m_model != nullptr ? drawnInputsOf(*m_model) : names;
        const OriginSet known(inModel.begin(), inModel.end());
        for (size_t i = 0; i < names.size(); ++i) {
            Item input{.kind = Item::Kind::Input,
                       .title = names[i],
                       .caption = "input",
                       .detail = formatType(m_graph.typeOf(names[i]))};
            if (known.contains(names[i]))
                input.origins = {names[i]};
            else if (names.size() == inModel.size())
                input.origins = {inModel[i]};
            m_producers[names[i]] = add(kRootItem, std::move(input));
        }
    }

    void addOutputs() {
        for (const Output& output : m_graph.outputs) {
            const auto* value = output.value.as<ValueRef>();
            const ItemId id =
                add(kRootItem, {.kind = Item::Kind::Output,
                                .title = output.isForUser() ? "output" : output.target,
                                .caption = std::string(output.isForUser() ? "" : nameOf(output.kind)),
                                .detail = value != nullptr ? formatType(m_graph.typeOf(value->name))
                                                           : formatArgument(output.value),
                                .origins = {kReturnOrigin}});
            output.value.forEachValue([&](const std::string& name) { addFlow(name, id); });
        }
    }

    size_t depthSharedBy(size_t begin, size_t end) const {
        size_t depth = m_nodes[begin].stack.size();
        for (size_t i = begin + 1; i < end; ++i)
            depth = std::min(depth, sharedDepth(m_nodes[begin].stack, m_nodes[i].stack));
        return depth;
    }

    /// A group is a run of consecutive nodes, so groups can never feed each other in a cycle.
    void addNodes(ItemId parent, size_t begin, size_t end, size_t depth) {
        const std::string outer = depth == 0 ? "" : m_nodes[begin].stack[depth - 1]->path;
        for (size_t first = begin, last = begin; first < end; first = last) {
            const ModuleStack stack = m_nodes[first].stack;
            ++last;
            while (last < end && sharedDepth(stack, m_nodes[last].stack) > depth)
                ++last;
            if (last - first == 1) {
                const bool namesModule = stack.size() > (end - begin == 1 ? 0 : depth);
                addNode(parent, m_nodes[first], namesModule ? relativePath(stack.back()->path, outer) : "");
                continue;
            }
            const size_t innerDepth = depthSharedBy(first, last);
            const ModuleFrame& frame = *stack[innerDepth - 1];
            const std::string call = frame.call > 0 ? fmt::format(" (call {})", frame.call + 1LL) : "";
            const ItemId group = add(parent, {.title = relativePath(frame.path, outer) + call,
                                              .caption = frame.type.substr(frame.type.rfind('.') + 1),
                                              .detail = countOf(last - first, "node"),
                                              .path = frame.path,
                                              .nodeCount = last - first});
            addNodes(group, first, last, innerDepth);
        }
    }

    void addNode(ItemId parent, const ModuleStacks::Entry& entry, std::string module) {
        const Node& node = *entry.node;
        const ItemId id = add(parent, {.kind = Item::Kind::Node,
                                       .title = std::string(shortOperatorName(node.op)),
                                       .caption = std::move(module),
                                       .detail = describeResults(m_graph, node),
                                       .path = entry.stack.empty() ? "" : entry.stack.back()->path,
                                       .node = &node,
                                       .origins = m_model != nullptr ? node.origins : originsOf(node),
                                       .nodeCount = 1});
        for (const std::string& operand : node.operands())
            addFlow(operand, id);
        for (const std::string& result : node.results)
            m_producers[result] = id;
    }

    const Graph& m_graph;
    const Graph* m_model;
    ModuleStacks m_nodes;
    std::vector<Item> m_items;
    std::unordered_map<std::string, ItemId> m_producers;
    std::vector<Flow> m_flows;
};

} // namespace

ModuleTree::ModuleTree(std::shared_ptr<const Graph> graph, const Graph* model)
    : m_graph(std::move(graph)),
      m_items(TreeBuilder(*m_graph, model == m_graph.get() ? nullptr : model).build()) {
    for (ItemId id = 0; id < size(); ++id) {
        for (const std::string& origin : m_items[id].origins)
            m_itemsByOrigin.emplace(origin, id);
        if (m_items[id].node != nullptr)
            m_itemsByNode.emplace(m_items[id].node->name, id);
    }
}

std::vector<ItemId> ModuleTree::itemsFrom(const OriginSet& origins) const {
    std::vector<ItemId> found;
    for (const std::string& origin : origins) {
        for (auto [each, end] = m_itemsByOrigin.equal_range(origin); each != end; ++each)
            found.push_back(each->second);
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
}

ItemId ModuleTree::itemOfNode(std::string_view name) const {
    const auto found = m_itemsByNode.find(name);
    return found == m_itemsByNode.end() ? kNoItem : found->second;
}

std::vector<const Node*> ModuleTree::nodesUnder(ItemId id) const {
    if (m_items[id].node != nullptr)
        return {m_items[id].node};
    std::vector<const Node*> nodes;
    for (const ItemId child : m_items[id].children)
        std::ranges::copy(nodesUnder(child), std::back_inserter(nodes));
    return nodes;
}

OriginSet ModuleTree::originsUnder(ItemId id) const {
    OriginSet origins(m_items[id].origins.begin(), m_items[id].origins.end());
    for (const ItemId child : m_items[id].children)
        origins.merge(originsUnder(child));
    return origins;
}

std::vector<ItemId> ModuleTree::groupsAround(ItemId id) const {
    std::vector<ItemId> groups;
    for (id = m_items[id].parent; id > kRootItem; id = m_items[id].parent)
        groups.push_back(id);
    return groups;
}

std::set<ItemId> ModuleTree::overview() const {
    std::set<ItemId> open;
    std::vector<ItemId> level = m_items[kRootItem].children;
    size_t boxes = level.size();
    const size_t nodeCount = m_items[kRootItem].nodeCount;
    const auto holdsMost = [&](ItemId id) { return 2 * m_items[id].nodeCount > nodeCount; };
    while (true) {
        // Beside a fold that holds the model's substance, the rest is detail.
        if (std::ranges::any_of(level, [&](ItemId id) { return m_items[id].repeats > 0 && holdsMost(id); }))
            return open;
        std::erase_if(level, [&](ItemId id) { return m_items[id].nodeCount < 2 || m_items[id].repeats > 0; });
        const bool opensOne = nodeCount > kScreenfulOfBoxes && std::ranges::any_of(level, holdsMost);
        if (opensOne)
            std::erase_if(level, std::not_fn(holdsMost));
        std::vector<ItemId> next;
        for (const ItemId group : level)
            next.insert(next.end(), m_items[group].children.begin(), m_items[group].children.end());
        const size_t room = !opensOne           ? kScreenfulOfBoxes
                            : boxes < kFewBoxes ? kMaxChildren
                                                : 2 * kScreenfulOfBoxes;
        boxes += next.size() - level.size();
        if (level.empty() || boxes > room)
            return open;
        open.insert(level.begin(), level.end());
        level = std::move(next);
    }
}

} // namespace fxsleuth::viewers

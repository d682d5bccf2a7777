#include "viewers/module_tree.h"

#include "core/graph/print.h"
#include "core/graph/source_info.h"
#include "core/support/text.h"

#include <fmt/format.h>

#include <utility>

namespace fxsleuth::viewers {
namespace {

constexpr size_t kMaxModuleDepth = 32;
constexpr size_t kMaxDrawnFanOut = 6;
constexpr size_t kMinFoldedRun = 12;
constexpr size_t kFewBoxes = 6;
constexpr size_t kScreenfulOfBoxes = 16;

using Stack = std::vector<ModuleFrame>;

size_t sharedDepth(const Stack& a, const Stack& b) {
    size_t depth = 0;
    while (depth < a.size() && depth < b.size() && a[depth].path == b[depth].path &&
           a[depth].call == b[depth].call)
        ++depth;
    return depth;
}

/// A node that torch recorded nothing for joins the module around it, which it would otherwise cut in two.
std::vector<Stack> stacksOf(const Graph& graph, const Graph* model) {
    std::unordered_map<std::string_view, const Node*> modelNodes;
    for (size_t i = 0; model != nullptr && i < model->nodes.size(); ++i)
        modelNodes.emplace(model->nodes[i].name, &model->nodes[i]);
    std::vector<Stack> stacks(graph.nodes.size());
    std::optional<size_t> lastRecorded;
    for (size_t i = 0; i < stacks.size(); ++i) {
        Stack stack = moduleStack(graph.nodes[i]);
        for (const std::string& origin : graph.nodes[i].origins) {
            if (const auto found = modelNodes.find(origin); stack.empty() && found != modelNodes.end())
                stack = moduleStack(*found->second);
        }
        if (stack.empty())
            continue;
        std::erase_if(stack, [](const ModuleFrame& frame) { return frame.path.empty(); });
        stack.resize(std::min(stack.size(), kMaxModuleDepth));
        for (size_t gap = lastRecorded.value_or(i) + 1; gap < i; ++gap)
            stacks[gap].assign(stack.begin(), stack.begin() + sharedDepth(stacks[*lastRecorded], stack));
        stacks[i] = std::move(stack);
        lastRecorded = i;
    }
    return stacks;
}

/// A bare index keeps its container's name: "features.3", not "3".
std::string relativePath(const std::string& path, const std::string& outer) {
    if (!path.starts_with(outer + "."))
        return path;
    const bool isIndex = path.find_first_not_of("0123456789", outer.size() + 1) == std::string::npos;
    return path.substr(isIndex ? outer.rfind('.') + 1 : outer.size() + 1);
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
        : m_graph(graph), m_isStage(model != nullptr), m_stacks(stacksOf(graph, model)) {}

    std::vector<Item> build() && {
        m_items.push_back({.nodeCount = m_graph.nodes.size()});
        addInputs();
        if (!m_stacks.empty())
            addNodes(kRootItem, 0, m_stacks.size(), depthSharedBy(0, m_stacks.size()));
        addOutputs();
        for (ItemId id = static_cast<ItemId>(m_items.size()) - 1; id >= 0; --id)
            foldInlineCode(id);
        for (ItemId id = 0; id < static_cast<ItemId>(m_items.size()); ++id) {
            while (m_items[id].children.size() > ModuleTree::kMaxChildren)
                cutIntoSections(id);
        }
        for (const auto& [ends, type] : m_flows)
            addLinks(ends.first, ends.second, type);
        for (Item& item : m_items)
            markStubs(item.links);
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
            m_flows.emplace(std::pair(producer->second, consumer), &m_graph.typeOf(value));
    }

    void addInputs() {
        for (const Input& input : m_graph.inputs) {
            if (input.isWeight() || input.literal)
                continue;
            m_producers[input.name] = add(kRootItem, {.kind = Item::Kind::Input,
                                                      .title = input.name,
                                                      .caption = "input",
                                                      .detail = formatType(m_graph.typeOf(input.name)),
                                                      .origins = {input.name}});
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
        size_t depth = m_stacks[begin].size();
        for (size_t i = begin + 1; i < end; ++i)
            depth = std::min(depth, sharedDepth(m_stacks[begin], m_stacks[i]));
        return depth;
    }

    /// A group is a run of consecutive nodes, so groups can never feed each other in a cycle.
    void addNodes(ItemId parent, size_t begin, size_t end, size_t depth) {
        const std::string outer = depth == 0 ? "" : m_stacks[begin][depth - 1].path;
        for (size_t first = begin, last = begin; first < end; first = last) {
            ++last;
            while (last < end && sharedDepth(m_stacks[first], m_stacks[last]) > depth)
                ++last;
            if (last - first == 1) {
                const bool namesModule = m_stacks[first].size() > (end - begin == 1 ? 0 : depth);
                addNode(parent, m_graph.nodes[first],
                        namesModule ? relativePath(m_stacks[first].back().path, outer) : "");
                m_items.back().path = m_stacks[first].empty() ? "" : m_stacks[first].back().path;
                continue;
            }
            const size_t innerDepth = depthSharedBy(first, last);
            const ModuleFrame& frame = m_stacks[first][innerDepth - 1];
            const std::string call = frame.call > 0 ? fmt::format(" (call {})", frame.call + 1LL) : "";
            const ItemId group = add(parent, {.title = relativePath(frame.path, outer) + call,
                                              .caption = frame.type.substr(frame.type.rfind('.') + 1),
                                              .detail = countOf(last - first, "node"),
                                              .path = frame.path,
                                              .nodeCount = last - first});
            addNodes(group, first, last, innerDepth);
        }
    }

    void addNode(ItemId parent, const Node& node, std::string module) {
        const ItemId id = add(parent, {.kind = Item::Kind::Node,
                                       .title = std::string(shortOperatorName(node.op)),
                                       .caption = std::move(module),
                                       .detail = describeResults(m_graph, node),
                                       .node = &node,
                                       .origins = m_isStage ? node.origins : originsOf(node),
                                       .nodeCount = 1});
        for (const std::string& operand : node.operands())
            addFlow(operand, id);
        for (const std::string& result : node.results)
            m_producers[result] = id;
    }

    void addSection(ItemId group, Item section, std::span<const ItemId> members) {
        section.children.assign(members.begin(), members.end());
        for (const ItemId member : members)
            section.nodeCount += m_items[member].nodeCount;
        section.detail = countOf(section.nodeCount, "node");
        const ItemId id = add(group, std::move(section));
        for (const ItemId member : members)
            m_items[member].parent = id;
    }

    /// Long stretches of a module's own code, such as the making of a mask, would crowd out its submodules.
    /// A stretch that is most of its module is what the user opened the module to see.
    void foldInlineCode(ItemId group) {
        const auto isInline = [&](ItemId id) {
            return m_items[id].node != nullptr && m_items[id].caption.empty();
        };
        const std::vector<ItemId> children = std::exchange(m_items[group].children, {});
        for (auto first = children.begin(); first != children.end();) {
            const auto last = std::find_if_not(first, children.end(), isInline);
            const auto length = static_cast<size_t>(last - first);
            const auto next = length == 0 ? first + 1 : last;
            if (length >= kMinFoldedRun && 2 * length < m_items[group].nodeCount)
                addSection(group, {.title = "inline code"}, {first, last});
            else
                m_items[group].children.insert(m_items[group].children.end(), first, next);
            first = next;
        }
    }

    void cutIntoSections(ItemId group) {
        const std::vector<ItemId> children = std::exchange(m_items[group].children, {});
        const size_t count = children.size() / (ModuleTree::kMaxChildren / 2);
        for (size_t part = 0; part < count; ++part) {
            addSection(group, {.title = fmt::format("part {} of {}", part + 1, count)},
                       {children.begin() + children.size() * part / count,
                        children.begin() + children.size() * (part + 1) / count});
        }
    }

    std::vector<ItemId> pathFromRoot(ItemId id) const {
        std::vector<ItemId> path;
        for (; id != kNoItem; id = m_items[id].parent)
            path.push_back(id);
        std::ranges::reverse(path);
        return path;
    }

    void addLinks(ItemId producer, ItemId consumer, const ValueType* type) {
        const auto link = [&](ItemId group, ItemId from, ItemId to) {
            std::vector<Link>& links = m_items[group].links;
            const auto [position, isNew] = m_linkPositions.try_emplace({from, to, producer}, links.size());
            if (isNew)
                links.push_back({.from = from, .to = to, .producer = producer, .type = type});
            links[position->second].consumers.push_back(consumer);
        };
        const std::vector<ItemId> up = pathFromRoot(producer);
        const std::vector<ItemId> down = pathFromRoot(consumer);
        const size_t fork = std::ranges::mismatch(up, down).in1 - up.begin();
        link(up[fork - 1], up[fork], down[fork]);
        for (size_t level = fork + 1; level < up.size(); ++level)
            link(up[level - 1], up[level], kNoItem);
        for (size_t level = fork + 1; level < down.size(); ++level)
            link(down[level - 1], kNoItem, down[level]);
    }

    /// The first link of each producer stays whole, which keeps the producer above its consumers.
    static void markStubs(std::vector<Link>& links) {
        std::map<ItemId, std::vector<Link*>> byProducer;
        for (Link& link : links) {
            if (link.to != kNoItem)
                byProducer[link.producer].push_back(&link);
        }
        for (const auto& [producer, fan] : byProducer) {
            for (size_t i = 1; i < fan.size(); ++i)
                fan[i]->isStub = fan.size() > kMaxDrawnFanOut;
        }
    }

    const Graph& m_graph;
    bool m_isStage;
    std::vector<Stack> m_stacks;
    std::vector<Item> m_items;
    std::unordered_map<std::string, ItemId> m_producers;
    std::map<std::pair<ItemId, ItemId>, const ValueType*> m_flows;
    std::map<std::tuple<ItemId, ItemId, ItemId>, size_t> m_linkPositions;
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
    const auto openLevelIfItFits = [&] {
        std::vector<ItemId> next;
        for (const ItemId group : level)
            next.insert(next.end(), m_items[group].children.begin(), m_items[group].children.end());
        const size_t boxesIfOpened = boxes - level.size() + next.size();
        if (level.empty() || boxesIfOpened > (boxes < kFewBoxes ? kMaxChildren : kScreenfulOfBoxes))
            return false;
        open.insert(level.begin(), level.end());
        level = std::move(next);
        boxes = boxesIfOpened;
        return true;
    };
    while (true) {
        std::erase_if(level, [&](ItemId id) { return !m_items[id].isGroup(); });
        if (openLevelIfItFits())
            continue;
        std::erase_if(level,
                      [&](ItemId id) { return 2 * m_items[id].nodeCount <= m_items[kRootItem].nodeCount; });
        if (!openLevelIfItFits())
            return open;
    }
}

} // namespace fxsleuth::viewers

#include "viewers/structure/module_tree.h"

#include "viewers/structure/passes.h"

namespace fxsleuth::viewers {
namespace {

constexpr size_t kFewBoxes = 6;

std::vector<Item> itemsOf(const Graph& graph, const Graph* model) {
    Nesting nesting = nestByModules(graph, model == &graph ? nullptr : model);
    foldGroups(nesting.items, nesting.flows);
    addLinks(nesting.items, nesting.flows);
    return std::move(nesting.items);
}

} // namespace

ModuleTree::ModuleTree(std::shared_ptr<const Graph> graph, const Graph* model)
    : m_graph(std::move(graph)), m_items(itemsOf(*m_graph, model)) {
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
        // The frame of an open group is about as tall as a box.
        boxes += next.size() - (nodeCount > kScreenfulOfBoxes ? 0 : level.size());
        if (level.empty() || boxes > room)
            return open;
        open.insert(level.begin(), level.end());
        level = std::move(next);
    }
}

} // namespace fxsleuth::viewers

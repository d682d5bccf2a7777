#include "viewers/graph/graph_marks.h"

#include <cmath>

namespace fxsleuth::viewers {
namespace {

Mark markOf(Tint::Kind kind) {
    switch (kind) {
    case Tint::Kind::Added: return Mark::Added;
    case Tint::Kind::Removed: return Mark::Removed;
    case Tint::Kind::Rewritten: return Mark::Rewritten;
    case Tint::Kind::Delegated: return Mark::Delegated;
    case Tint::Kind::Fallback: break;
    }
    return Mark::Fallback;
}

bool isWorse(const Heat& heat, const std::optional<Heat>& other) {
    return !other || (!std::isnan(other->level) && (std::isnan(heat.level) || heat.level > other->level));
}

} // namespace

void GraphMarks::add(std::vector<int>& counts, ItemId item) const {
    counts.resize(m_tree->size());
    for (; item != kNoItem; item = (*m_tree)[item].parent)
        ++counts[item];
}

void GraphMarks::set(Mark mark, const std::vector<ItemId>& items) {
    countsOf(mark).clear();
    for (const ItemId item : items)
        add(countsOf(mark), item);
}

void GraphMarks::readSelection(const SelectionModel& selection) {
    const ModuleTree& tree = *m_tree;
    const Pick& pick = selection.pick();
    const bool isPickedHere = pick.graph.get() == &tree.graph() && !pick.nodes.empty();
    std::vector<ItemId> items = tree.itemsFrom(selection.selected());
    if (isPickedHere) {
        std::erase_if(items, [&](ItemId item) { return tree[item].node != nullptr; });
        for (const std::string& name : pick.nodes)
            items.push_back(tree.itemOfNode(name));
        std::erase(items, kNoItem);
    }
    set(Mark::Selected, items);

    m_unselectedCounts.assign(items.empty() ? 0 : tree.size(), 0);
    for (ItemId id = 0; id < tree.size() && !items.empty(); ++id) {
        if (!tree[id].isGroup() && !has(Mark::Selected, id) && (isPickedHere || !tree[id].origins.empty()))
            add(m_unselectedCounts, id);
    }
}

void GraphMarks::readMarks(const SelectionModel& selection) {
    const Marks& marks = selection.marks();
    set(Mark::Blamed, m_tree->itemsFrom(selection.blamed()));
    set(Mark::Culprit, m_tree->itemsFrom(marks.culprits));
    set(Mark::Pinned, m_tree->itemsFrom(marks.pinned));
    set(Mark::Match, m_tree->itemsFrom(marks.matches));
    for (const auto& [mark, origins] :
         {std::pair(Mark::Suspect, &marks.suspects), {Mark::Traced, &marks.traced}}) {
        countsOf(mark).clear();
        if (!*origins)
            continue;
        set(mark, m_tree->itemsFrom(**origins));
        countsOf(mark).resize(m_tree->size());
    }
    readHeat(marks.heat);
}

void GraphMarks::readHeat(const std::unordered_map<std::string, Heat>& heat) {
    const ModuleTree& tree = *m_tree;
    m_heat.assign(heat.empty() ? 0 : tree.size(), std::nullopt);
    for (ItemId id = 0; id < std::ssize(m_heat); ++id) {
        for (const std::string& origin : tree[id].origins) {
            const auto found = heat.find(origin);
            if (found == heat.end())
                continue;
            for (ItemId up = id; up != kNoItem && isWorse(found->second, m_heat[up]); up = tree[up].parent)
                m_heat[up] = found->second;
        }
    }
}

void GraphMarks::readTints(const Tints& tints) {
    for (const Mark mark : {Mark::Added, Mark::Removed, Mark::Rewritten, Mark::Delegated, Mark::Fallback})
        countsOf(mark).clear();
    m_partitions.assign(tints.empty() ? 0 : m_tree->size(), {});
    for (const auto& [name, tint] : tints) {
        const ItemId item = m_tree->itemOfNode(name);
        if (item == kNoItem)
            continue;
        add(countsOf(markOf(tint.kind)), item);
        if (tint.kind != Tint::Kind::Delegated)
            continue;
        for (ItemId up = item; up != kNoItem; up = (*m_tree)[up].parent) {
            Partitions& range = m_partitions[up];
            range = {std::min(range.first, tint.partition), std::max(range.last, tint.partition)};
        }
    }
}

std::set<ItemId> GraphMarks::itemsWith(Mark mark) const {
    std::set<ItemId> items;
    for (ItemId id = kRootItem + 1; id < std::ssize(countsOf(mark)); ++id) {
        if (has(mark, id))
            items.insert(items.end(), id);
    }
    return items;
}

bool GraphMarks::isDimmed(ItemId item) const {
    return (isOn(Mark::Suspect) && !has(Mark::Suspect, item)) ||
           (isOn(Mark::Traced) && !has(Mark::Traced, item));
}

bool GraphMarks::isWhollySelected(ItemId item) const {
    return has(Mark::Selected, item) && m_unselectedCounts[item] == 0;
}

std::vector<ItemId> GraphMarks::outermostSelected() const {
    std::vector<ItemId> found;
    std::vector<ItemId> pending{kRootItem};
    while (!pending.empty()) {
        const ItemId item = pending.back();
        pending.pop_back();
        if (item != kRootItem && isWhollySelected(item))
            found.push_back(item);
        else if (has(Mark::Selected, item))
            pending.insert(pending.end(), (*m_tree)[item].children.rbegin(), (*m_tree)[item].children.rend());
    }
    return found;
}

const Heat* GraphMarks::heatOf(ItemId item) const {
    return m_heat.empty() || !m_heat[item] ? nullptr : &*m_heat[item];
}

} // namespace fxsleuth::viewers

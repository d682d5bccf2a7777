#pragma once

#include "viewers/selection_model.h"
#include "viewers/structure/module_tree.h"
#include "viewers/tint.h"

#include <array>

namespace fxsleuth::viewers {

enum class Mark {
    Selected,
    Blamed,
    Culprit,
    Pinned,
    Match,
    Suspect,
    Traced,
    Added,
    Removed,
    Rewritten,
    Delegated,
    Fallback,
};

/// What marks each item of one tree. A group has the marks of everything in it. The tree must outlive it.
class GraphMarks {
public:
    struct Partitions {
        int first = std::numeric_limits<int>::max();
        int last = -1;
    };

    GraphMarks() = default;
    explicit GraphMarks(const ModuleTree& tree) : m_tree(&tree) {}

    /// The very nodes of a pick in this graph, and otherwise all that came from the selected origins.
    void readSelection(const SelectionModel& selection);
    /// The blame too.
    void readMarks(const SelectionModel& selection);
    void readTints(const Tints& tints);

    /// How many nodes, inputs and outputs in the item have the mark.
    int count(Mark mark, ItemId item) const { return isOn(mark) ? countsOf(mark)[item] : 0; }
    bool has(Mark mark, ItemId item) const { return count(mark, item) > 0; }
    /// For suspects and traces, also when no item has the mark.
    bool isOn(Mark mark) const { return !countsOf(mark).empty(); }
    std::set<ItemId> itemsWith(Mark mark) const;

    bool isAtFault(ItemId item) const { return has(Mark::Blamed, item) || has(Mark::Culprit, item); }
    /// A hunt has ruled it out, or a trace does not reach it.
    bool isDimmed(ItemId item) const;
    /// All in it that the selection could name is selected.
    bool isWhollySelected(ItemId item) const;
    /// The wholly selected items that are in no such group, in the graph's order.
    std::vector<ItemId> outermostSelected() const;
    /// The worst in the item, or null.
    const Heat* heatOf(ItemId item) const;
    /// Only for an item that has Mark::Delegated.
    Partitions partitionsOf(ItemId item) const { return m_partitions[item]; }

private:
    const std::vector<int>& countsOf(Mark mark) const { return m_counts.at(static_cast<size_t>(mark)); }
    std::vector<int>& countsOf(Mark mark) { return m_counts.at(static_cast<size_t>(mark)); }
    void add(std::vector<int>& counts, ItemId item) const;
    void set(Mark mark, const std::vector<ItemId>& items);
    void readHeat(const std::unordered_map<std::string, Heat>& heat);

    const ModuleTree* m_tree = nullptr;
    // Each vector goes by ItemId, or is empty.
    std::array<std::vector<int>, static_cast<size_t>(Mark::Fallback) + 1> m_counts;
    std::vector<int> m_unselectedCounts;
    std::vector<std::optional<Heat>> m_heat;
    std::vector<Partitions> m_partitions;
};

} // namespace fxsleuth::viewers

#pragma once

#include "viewers/origins.h"

namespace fxsleuth::viewers {

/// A position in a ModuleTree.
using ItemId = int;
inline constexpr ItemId kRootItem = 0;
inline constexpr ItemId kNoItem = -1;

/// The flow of one producer's results within one group.
struct Link {
    /// Children of the group, or kNoItem where the flow crosses the group's border.
    ItemId from = kNoItem;
    ItemId to = kNoItem;
    /// The true ends, however deep in other groups.
    ItemId producer = kNoItem;
    std::vector<ItemId> consumers;
    /// Of the value that flows; null if several of the producer's results do. It points into the graph.
    const ValueType* type = nullptr;
    /// One of many from the same producer, such as a mask that feeds every layer. Drawn in full, they
    /// would bury the graph. Also one of very many that cross the same border of the group.
    bool isStub = false;
};

struct Item {
    enum class Kind { Group, Node, Input, Output };

    Kind kind = Kind::Group;
    std::string title;   ///< The operator or the module's name.
    std::string caption; ///< A node's module, or a group's class.
    std::string detail;  ///< The result's type, or a group's size.
    /// The dotted path of a group's module, or of a node's innermost one. Empty for other groups.
    std::string path;
    /// For a fold of repeated layers, which are in it: how many they are. Otherwise 0.
    size_t repeats = 0;
    ItemId parent = kNoItem;
    /// Null for a node in a body of control flow, which has the origins of the operator that it is in.
    const Node* node = nullptr;
    std::vector<std::string> origins; ///< Empty for a group, and for a stage's node of unknown origin.
    size_t nodeCount = 0;
    /// In an order in which every link points forward.
    std::vector<ItemId> children;
    std::vector<Link> links;

    bool isGroup() const { return kind == Kind::Group; }
    bool isNode() const { return kind == Kind::Node; }
};

/// A graph's nodes, nested by the module calls that made them. Weights are left to the nodes that read them.
class ModuleTree {
public:
    /// A group with more children is cut into sections, which bounds the cost of one layout.
    static constexpr size_t kMaxChildren = 120;
    /// About as many boxes as a pane shows at a readable size.
    static constexpr size_t kScreenfulOfBoxes = 16;

    /// For a converter's stage, `model` is the user's graph, which is read only here: nodes with no modules
    /// of their own take those of their origins. Without it, every node is its own origin.
    explicit ModuleTree(std::shared_ptr<const Graph> graph, const Graph* model = nullptr);
    ModuleTree(ModuleTree&&) = default;
    ModuleTree& operator=(ModuleTree&&) = default;

    const Graph& graph() const { return *m_graph; }
    const Item& operator[](ItemId id) const { return m_items[id]; }
    ItemId size() const { return static_cast<ItemId>(m_items.size()); }

    /// The nodes, inputs and outputs that came from any of `origins`, in the order in which they are drawn.
    std::vector<ItemId> itemsFrom(const OriginSet& origins) const;
    /// Of this graph's node with that name, or kNoItem.
    ItemId itemOfNode(std::string_view name) const;
    /// Both of the item and of everything in it.
    OriginSet originsUnder(ItemId id) const;
    std::vector<const Node*> nodesUnder(ItemId id) const;
    /// The groups around an item, innermost first, without the root.
    std::vector<ItemId> groupsAround(ItemId id) const;
    /// The groups to open at first: level by level while they fit a screen, and of a large graph only the one
    /// that holds most nodes, if there is one. Folds stay closed.
    std::set<ItemId> overview() const;

private:
    std::shared_ptr<const Graph> m_graph;
    std::vector<Item> m_items;
    // The keys point into the graph and the items, so a tree can be moved but not copied.
    std::unordered_multimap<std::string_view, ItemId> m_itemsByOrigin;
    std::unordered_map<std::string_view, ItemId> m_itemsByNode;
};

} // namespace fxsleuth::viewers

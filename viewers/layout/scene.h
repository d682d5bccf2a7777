#pragma once

#include "viewers/layout/layout_engine.h"
#include "viewers/structure/module_tree.h"

namespace fxsleuth::viewers {

inline constexpr double kGroupHeaderHeight = 24;

/// Where everything visible is, for one choice of open groups. It points into its tree.
struct Scene {
    struct Box {
        ItemId item = kNoItem;
        QRectF rect;
        bool isOpen = false;
    };

    /// The part of an edge that lies in one group. It ends where the next part starts.
    struct Wire {
        Route route;
        std::vector<const Link*> links;
        bool hasArrow = false;
    };

    QSizeF size;
    std::vector<Box> boxes; ///< A group comes before what is in it.
    std::vector<Wire> wires;
    bool usedFallback = false;
    /// Of each visible item, in `boxes`.
    std::unordered_map<ItemId, size_t> positions;

    /// Null if the item is inside a closed group.
    const Box* find(ItemId item) const;
    /// The innermost one, or null.
    const Box* boxAt(QPointF point) const;
};

/// The size of a closed item; for an open group, the least that its header needs. Half of that width stays
/// clear on either side of the wires that enter.
using Measure = std::function<QSizeF(const Item& item, bool isOpen)>;

/// Lays out each open group on its own, from the inside out. Throws Cancelled.
Scene buildScene(const ModuleTree& tree, const std::set<ItemId>& openGroups, const Measure& measure,
                 LayoutEngine& engine, const std::stop_token& stop);

} // namespace fxsleuth::viewers

#pragma once

#include "viewers/scene.h"

class QPainter;

namespace fxsleuth::viewers {

/// Which items stand out. A group is in a set if anything inside it is.
struct Emphasis {
    std::set<ItemId> selected;
    std::set<ItemId> blamed;
    ItemId hovered = kNoItem;
};

/// The Measure that fits what paintScene draws. Safe on any thread.
QSizeF measureItem(const Item& item, bool isOpen);

/// Where a click opens or closes a group.
QRectF toggleArea(const Scene::Box& box);

/// Paints the part of the scene within `visible`, in the scene's coordinates.
void paintScene(QPainter& painter, const ModuleTree& tree, const Scene& scene, const Emphasis& emphasis,
                const QRectF& visible);

} // namespace fxsleuth::viewers

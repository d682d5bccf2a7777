#pragma once

#include "viewers/layout/scene.h"

#include <QString>

namespace fxsleuth::viewers {

/// The shape of a value, beside the edge that carries it.
struct EdgeLabel {
    QRectF rect;
    QString text;
    /// The closed box that the value comes from.
    ItemId source = kNoItem;
    /// The open group that it lies in.
    ItemId group = kRootItem;
    /// There was no room beside the edges, so it needs a background.
    bool coversEdge = false;
};

/// A scene with all that painting needs of it, so that no frame has to work it out.
struct Drawing {
    /// Slow for a large scene, and safe on any thread. Throws Cancelled.
    Drawing(std::shared_ptr<const ModuleTree> itsTree, Scene itsScene, const std::stop_token& stop);

    /// The item's own box, or else that of the closed group that hides it.
    const Scene::Box* standIn(ItemId item) const;

    std::shared_ptr<const ModuleTree> tree;
    Scene scene;
    /// Of the scene and its labels.
    QRectF bounds;
    std::vector<QRectF> wireBounds;
    /// They overlap no closed box, no header, no group's border and no other label.
    std::vector<EdgeLabel> labels;
    /// By ItemId, for the items that are drawn. The root's children are at depth 1.
    std::vector<int> depths;
};

} // namespace fxsleuth::viewers

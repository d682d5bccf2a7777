#pragma once

#include "viewers/graph/graph_marks.h"
#include "viewers/graph/lettering.h"
#include "viewers/layout/scene.h"

#include <QColor>

namespace fxsleuth::viewers {

/// A mark in a few characters, on a box's upper edge.
struct Badge {
    QString text;
    QColor fill;
    QColor ink;
    /// In words, for a tooltip.
    QString meaning;
    Face face = Face::Badge;
};

struct BoxStyle {
    QColor fill, outline, title, caption, shape;
    double outlineWidth = 1;
};

/// A closed box that is too small for anything but a colour.
struct Speck {
    QRectF rect;
    QColor color;
    /// Above 0 for one that must be seen however small it is; above 1 if it is not just one of a pattern.
    double urgency = 0;
};

/// Of a delegate's partition, counted from 0.
QColor partitionColor(int partition);
/// Of an open group at that depth; the root is at 0.
QColor groundAt(int depth);
/// What is left of a colour on an item that is dimmed.
QColor dimmed(const QColor& color, const QColor& ground);

/// The colour of the item's most telling mark, for where it is too small for more. Invalid if it has none.
QColor signalOf(const GraphMarks& marks, ItemId item);
/// In the order in which to paint them, so that where they share a pixel, the most urgent shows.
std::vector<Speck> specksOf(const GraphMarks& marks, const std::vector<const Scene::Box*>& closedBoxes);
/// Of a node or a closed group that lies on `ground`.
BoxStyle styleOf(const ModuleTree& tree, const GraphMarks& marks, ItemId item, const QColor& ground);
/// The most telling first.
std::vector<Badge> badgesOf(const ModuleTree& tree, const GraphMarks& marks, ItemId item);
/// "40 nodes", or during a hunt "3 of 40 left".
QString sizeOfGroup(const ModuleTree& tree, const GraphMarks& marks, ItemId group);
/// All that there is to say of the item, as plain text.
QString describeItem(const ModuleTree& tree, const GraphMarks& marks, ItemId item);

} // namespace fxsleuth::viewers

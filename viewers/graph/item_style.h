#pragma once

#include "viewers/graph/graph_marks.h"

#include <QColor>

namespace fxsleuth::viewers {

/// A mark in a few characters, on a box's upper edge.
struct Badge {
    QString text;
    QColor fill;
    QColor ink;
    /// In words, for a tooltip.
    QString meaning;
};

struct BoxStyle {
    QColor fill, outline, title, caption, shape;
    double outlineWidth = 1;
};

/// Of an open group at that depth; the root is at 0.
QColor groundAt(int depth);
/// What is left of a colour on an item that is dimmed.
QColor dimmed(const QColor& color, const QColor& ground);

/// The colour of the item's most telling mark, for where it is too small for more. Invalid if it has none.
QColor signalOf(const GraphMarks& marks, ItemId item);
/// Where signals share a pixel, the one for which this is greatest shows.
double urgencyOf(const GraphMarks& marks, ItemId item);
/// Of a node or a closed group that lies on `ground`.
BoxStyle styleOf(const ModuleTree& tree, const GraphMarks& marks, ItemId item, const QColor& ground);
/// The most telling first.
std::vector<Badge> badgesOf(const ModuleTree& tree, const GraphMarks& marks, ItemId item);
/// "40 nodes", or during a hunt "3 of 40 left".
QString sizeOfGroup(const ModuleTree& tree, const GraphMarks& marks, ItemId group);
/// All that there is to say of the item, as plain text.
QString describeItem(const ModuleTree& tree, const GraphMarks& marks, ItemId item);

} // namespace fxsleuth::viewers

#pragma once

#include "viewers/tint.h"

#include <QColor>
#include <QPoint>

class QPainter;

namespace fxsleuth::viewers {

/// The same as on the graph.
QColor colorOf(const Tint& tint);

/// A chip is a word or a count on a coloured ground, like a badge on the graph.
int chipWidth(const QString& text);
/// `left` is the middle of its left edge.
void paintChip(QPainter& painter, QPoint left, const QString& text, const QColor& fill);

} // namespace fxsleuth::viewers

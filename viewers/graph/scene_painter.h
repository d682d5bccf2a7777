#pragma once

#include "viewers/graph/box_painter.h"

namespace fxsleuth::viewers {

/// Paints the visible part of a drawing, in the scene's coordinates, with as much detail as the zoom allows.
void paintScene(QPainter& painter, const Frame& frame);

} // namespace fxsleuth::viewers

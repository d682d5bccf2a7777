#pragma once

#include "viewers/graph/drawing.h"
#include "viewers/graph/item_style.h"
#include "viewers/graph/lettering.h"

#include <QTransform>

namespace fxsleuth::viewers {

/// As the zoom falls, less is drawn.
inline constexpr double kMinSmallTextZoom = 0.6;
inline constexpr double kMinTitleZoom = 0.33;
inline constexpr double kMinOutlineZoom = 0.14;

/// One picture of a drawing.
struct Frame {
    const Drawing& drawing;
    const GraphMarks& marks;
    Lettering& lettering;
    /// In the scene's coordinates.
    QRectF visible;
    double zoom = 1;
    ItemId hovered = kNoItem;
};

/// The Measure that fits what BoxPainter draws. Safe on any thread.
QSizeF measureItem(const Item& item, bool isOpen);

/// Where a click opens or closes a group.
QRectF toggleArea(const Scene::Box& box);

/// Paints the parts of single boxes, in the scene's coordinates.
class BoxPainter {
public:
    BoxPainter(QPainter& painter, const Frame& frame);

    void paintGround(const Scene::Box& openGroup);
    void paintHeader(const Scene::Box& openGroup);
    void paintClosed(const Scene::Box& box);
    void paintBadges(const Scene::Box& box);

private:
    QColor groundUnder(const Scene::Box& box) const { return groundAt(m_frame.drawing.depths[box.item] - 1); }
    void paintCard(const QRectF& rect, double radius, const QColor& fill, const QColor& outline,
                   double width);
    void paintHalo(const QRectF& rect, double radius);
    void paintNodeText(const Item& item, const QRectF& rect, const BoxStyle& style);
    void paintGroupText(const Scene::Box& box, const QRectF& rect, const BoxStyle& style);
    /// Returns the width that it took from the right of `row`.
    double paintRepeats(const Item& group, const QRectF& row, const QColor& ink, const QColor& ground);
    void paintToggle(const Scene::Box& box, const QColor& ink);

    QPainter& m_painter;
    const Frame& m_frame;
    const ModuleTree& m_tree;
    QTransform m_toDevice;
};

} // namespace fxsleuth::viewers

#include "viewers/graph/graph_controls.h"

#include "viewers/graph/graph_view.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace fxsleuth::viewers {
namespace {

/// Strokes around (0, 0), within 6 pixels of it.
using Glyph = std::vector<QPolygonF>;

/// Draws its own sign, which thus follows the theme and is sharp on any screen.
class GlyphButton : public QToolButton {
public:
    explicit GlyphButton(Glyph glyph) : m_glyph(std::move(glyph)) {
        setAutoRaise(true);
        setFixedSize(24, 24);
        // A click leaves the keys with the graph.
        setFocusPolicy(Qt::TabFocus);
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        QToolButton::paintEvent(event);
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.translate(QRectF(rect()).center() - QPointF(0.5, 0.5));
        painter.setPen(QPen(underMouse() ? colors().text : colors().muted, 1.4, Qt::SolidLine, Qt::RoundCap,
                            Qt::RoundJoin));
        for (const QPolygonF& stroke : m_glyph)
            painter.drawPolyline(stroke);
    }

private:
    Glyph m_glyph;
};

/// Two arrowheads, one above the other, with their tips and their wings this far from the middle.
Glyph chevrons(double tip, double wing) {
    return {QList<QPointF>{{-4, -wing}, {0, -tip}, {4, -wing}},
            QList<QPointF>{{-4, wing}, {0, tip}, {4, wing}}};
}

Glyph corners() {
    Glyph glyph;
    for (const double x : {-1, 1}) {
        for (const double y : {-1, 1})
            glyph.emplace_back(QList<QPointF>{{2 * x, 5 * y}, {5 * x, 5 * y}, {5 * x, 2 * y}});
    }
    return glyph;
}

} // namespace

QWidget* makeGraphControls(GraphView* view) {
    auto* controls = new QWidget;
    controls->setObjectName("graphControls");
    controls->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    auto* row = new QHBoxLayout(controls);
    row->setContentsMargins({});
    row->setSpacing(0);
    const auto add = [&](const QString& name, const QString& purpose, const QString& keys, Glyph glyph,
                         void (GraphView::*action)()) {
        auto* button = new GlyphButton(std::move(glyph));
        button->setObjectName(name);
        button->setAccessibleName(purpose);
        button->setToolTip(purpose + " (" + keys + ")");
        QObject::connect(button, &QToolButton::clicked, view, action);
        row->addWidget(button);
    };
    const QPolygonF across = QList<QPointF>{{-5, 0}, {5, 0}};
    const QPolygonF upright = QList<QPointF>{{0, -5}, {0, 5}};
    add("collapseGraph", "Close every group", "C", chevrons(2, 6), &GraphView::collapseAll);
    add("expandGraph", "Open one more level", "E", chevrons(6, 2), &GraphView::expandLevel);
    row->addSpacing(6);
    add("zoomOut", "Zoom out", "−, or Ctrl and the wheel", {across}, &GraphView::zoomOut);
    add("zoomIn", "Zoom in", "+, or Ctrl and the wheel", {across, upright}, &GraphView::zoomIn);
    add("fitGraph", "Show the whole graph", "F", corners(), &GraphView::fit);
    return controls;
}

} // namespace fxsleuth::viewers

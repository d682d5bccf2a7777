#include "viewers/scene_painter.h"

#include "viewers/theme.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QPainterPath>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr double kBoxHeight = 38;
constexpr double kMinBoxWidth = 132;
constexpr double kInset = 10;
constexpr double kToggleWidth = 24;
constexpr double kBadgeRadius = 8;
constexpr double kMinTextZoom = 0.25;
constexpr qsizetype kMaxLabelLength = 40;

QFont titleFont() {
    return textFont(13, QFont::Medium);
}

QFont smallFont() {
    return textFont(11);
}

QString labelOf(const std::string& text) {
    const QString label = displayText(text);
    return label.size() <= kMaxLabelLength
               ? label
               : label.left(kMaxLabelLength / 2) + "…" + label.right(kMaxLabelLength / 2 - 1);
}

double widthOf(const std::string& text, const QFont& font) {
    return QFontMetricsF(font).horizontalAdvance(labelOf(text));
}

QString groupSummary(const Item& group) {
    return group.caption.empty() ? labelOf(group.detail)
                                 : labelOf(group.caption) + " · " + labelOf(group.detail);
}

class ScenePainter {
public:
    ScenePainter(QPainter& painter, const ModuleTree& tree, const Emphasis& emphasis)
        : m_painter(painter), m_tree(tree), m_emphasis(emphasis),
          m_showsText(painter.worldTransform().m11() >= kMinTextZoom) {}

    void paintFrame(const Scene::Box& box) {
        QColor fill = colors().group;
        fill.setAlpha(110);
        m_painter.setPen(QPen(box.item == m_emphasis.hovered ? colors().faint : colors().border, 1));
        m_painter.setBrush(fill);
        m_painter.drawRoundedRect(box.rect, 9, 9);
    }

    void paintHeader(const Scene::Box& box) {
        const Item& group = m_tree[box.item];
        const QRectF row(box.rect.left() + kToggleWidth, box.rect.top() + 1,
                         box.rect.width() - kToggleWidth - kInset, kGroupHeaderHeight);
        paintToggle(box);
        paintText(row, Qt::AlignLeft, labelOf(group.title), m_titleFont, colors().text);
        paintText(row, Qt::AlignRight, labelOf(group.caption), m_smallFont, colors().muted);
    }

    bool isSelected(const Scene::Wire& wire) const {
        const auto isSelectedItem = [&](ItemId item) { return m_emphasis.selected.contains(item); };
        return std::ranges::any_of(wire.links, [&](const Link* link) {
            return isSelectedItem(link->producer) || std::ranges::any_of(link->consumers, isSelectedItem);
        });
    }

    void paintWire(const Scene::Wire& wire, bool isSelected) {
        const Route& route = wire.route;
        const QPen pen(isSelected ? colors().accent : colors().faint, isSelected ? 1.6 : 1.2);
        QPainterPath path(route.front());
        for (size_t i = 1; i + 2 < route.size(); i += 3)
            path.cubicTo(route[i], route[i + 1], route[i + 2]);
        m_painter.strokePath(path, pen);
        if (wire.links.front()->isStub) {
            m_painter.setPen(pen);
            m_painter.setBrush(colors().paper);
            m_painter.drawEllipse(route.front(), 2.5, 2.5);
        }
        if (wire.hasArrow)
            paintArrow(route, pen.color());
    }

    void paintClosedBox(const Scene::Box& box) {
        const Item& item = m_tree[box.item];
        const bool isSelected = m_emphasis.selected.contains(box.item);
        const bool isBlamed = m_emphasis.blamed.contains(box.item);
        const bool isTerminal = item.kind == Item::Kind::Input || item.kind == Item::Kind::Output;
        const double radius = isTerminal ? kBoxHeight / 2 : 6;

        QColor fill = item.isGroup() ? colors().group : isTerminal ? colors().successWash : colors().paper;
        QPen outline(box.item == m_emphasis.hovered ? colors().text : colors().faint, 1);
        if (isBlamed || isSelected) {
            fill = isBlamed ? colors().failureWash : colors().accentWash;
            outline = QPen(isSelected ? colors().accent : colors().failure, 2);
        }
        m_painter.setPen(outline);
        m_painter.setBrush(fill);
        m_painter.drawRoundedRect(box.rect, radius, radius);

        const double inset = isTerminal ? 1.6 * kInset : kInset;
        const QRectF text = box.rect.adjusted(item.isGroup() ? kToggleWidth : inset, 3, -inset, -3);
        const QRectF upper(text.topLeft(), QSizeF(text.width(), 17));
        const QRectF lower(upper.bottomLeft(), text.bottomRight());
        paintText(upper, Qt::AlignLeft, labelOf(item.title), m_titleFont,
                  isBlamed ? colors().failure : colors().text);
        if (item.isGroup()) {
            paintToggle(box);
            paintText(lower, Qt::AlignLeft, groupSummary(item), m_smallFont, colors().muted);
        } else {
            paintText(upper, Qt::AlignRight, labelOf(item.caption), m_smallFont, colors().muted);
            paintText(lower, Qt::AlignLeft, labelOf(item.detail), m_smallFont, colors().type);
        }
        if (isBlamed)
            paintFailureBadge(box.rect.topRight());
    }

private:
    void paintText(const QRectF& rect, Qt::Alignment side, const QString& text, const QFont& font,
                   QColor color) {
        if (!m_showsText)
            return;
        m_painter.setFont(font);
        m_painter.setPen(color);
        m_painter.drawText(rect, static_cast<int>(side | Qt::AlignVCenter) | Qt::TextDontClip, text);
    }

    void paintToggle(const Scene::Box& box) {
        const QPointF centre = toggleArea(box).center() + QPointF(1, 0);
        const QPointF tip = box.isOpen ? QPointF(0, 2) : QPointF(2, 0);
        const QPointF wing = 2 * tip.transposed();
        m_painter.setPen(QPen(colors().muted, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        m_painter.drawPolyline(QPolygonF{centre - tip - wing, centre + tip, centre - tip + wing});
    }

    void paintArrow(const Route& route, QColor color) {
        const QPointF tip = route.back();
        const QPointF direction = tip - route[route.size() - 2];
        const double length = std::hypot(direction.x(), direction.y());
        const QPointF along = length > 0.1 ? direction / length : QPointF(0, 1);
        const QPointF across(-along.y(), along.x());
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(color);
        m_painter.drawPolygon(QPolygonF{tip, tip - 7 * along + 3.5 * across, tip - 7 * along - 3.5 * across});
    }

    /// Keeps its size on the screen when zoomed out, so that a failure can be found in a large graph.
    void paintFailureBadge(QPointF centre) {
        const double scale = std::max(1.0, 1 / m_painter.worldTransform().m11());
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(colors().failure);
        m_painter.drawEllipse(centre, kBadgeRadius * scale, kBadgeRadius * scale);
        m_painter.setPen(QPen(colors().paper, 2 * scale, Qt::SolidLine, Qt::RoundCap));
        m_painter.drawLine(centre - QPointF(0, 4 * scale), centre + QPointF(0, 0.5 * scale));
        m_painter.drawPoint(centre + QPointF(0, 4 * scale));
    }

    QPainter& m_painter;
    const ModuleTree& m_tree;
    const Emphasis& m_emphasis;
    bool m_showsText;
    QFont m_titleFont = titleFont();
    QFont m_smallFont = smallFont();
};

} // namespace

QSizeF measureItem(const Item& item, bool isOpen) {
    const double title = widthOf(item.title, titleFont());
    const double caption = widthOf(item.caption, smallFont());
    double width = 0;
    // The middle of a header is left to the edges that enter.
    if (isOpen)
        width = 2 * (std::max(kToggleWidth + title, caption + kInset) + kInset);
    else if (item.isGroup())
        width = kToggleWidth +
                std::max(title, QFontMetricsF(smallFont()).horizontalAdvance(groupSummary(item))) + kInset;
    else
        width = std::max(title + kInset + caption, widthOf(item.detail, smallFont())) + 3.2 * kInset;
    // Rounded, so that blocks which differ only in their numbering share one layout.
    return {std::max(kMinBoxWidth, std::ceil(width / 12) * 12), kBoxHeight};
}

QRectF toggleArea(const Scene::Box& box) {
    return {box.rect.topLeft(), QSizeF(kToggleWidth, box.isOpen ? kGroupHeaderHeight + 2 : kBoxHeight)};
}

void paintScene(QPainter& painter, const ModuleTree& tree, const Scene& scene, const Emphasis& emphasis,
                const QRectF& visible) {
    ScenePainter scenePainter(painter, tree, emphasis);
    const QRectF reach = visible.adjusted(-kInset, -kInset, kInset, kInset);
    for (const Scene::Box& box : scene.boxes) {
        if (box.isOpen && box.rect.intersects(reach))
            scenePainter.paintFrame(box);
    }
    std::vector<const Scene::Wire*> selectedWires;
    for (const Scene::Wire& wire : scene.wires) {
        if (wire.route.back().y() < reach.top() || wire.route.front().y() > reach.bottom())
            continue;
        if (scenePainter.isSelected(wire))
            selectedWires.push_back(&wire);
        else
            scenePainter.paintWire(wire, false);
    }
    for (const Scene::Wire* wire : selectedWires)
        scenePainter.paintWire(*wire, true);
    for (const Scene::Box& box : scene.boxes) {
        if (!box.rect.intersects(reach))
            continue;
        if (box.isOpen)
            scenePainter.paintHeader(box);
        else
            scenePainter.paintClosedBox(box);
    }
}

} // namespace fxsleuth::viewers

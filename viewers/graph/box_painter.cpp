#include "viewers/graph/box_painter.h"

#include "viewers/theme.h"

#include <QPainter>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr double kNodeHeight = 28;
constexpr double kGroupHeight = 40;
constexpr double kMinNodeWidth = 120;
constexpr double kMinGroupWidth = 144;
constexpr double kInset = 10;
constexpr double kWordGap = 7;
constexpr double kToggleWidth = 24;
constexpr double kRadius = 6;
constexpr double kBadgeHeight = 14;
/// A fold is a stack: this many cards show below the first, each by this much.
constexpr int kCardsBelow = 2;
constexpr double kCardStep = 4;

bool isTerminal(const Item& item) {
    return item.kind == Item::Kind::Input || item.kind == Item::Kind::Output;
}

/// Beside the title. A node's shape is on its edge.
QString asideOf(const Item& item) {
    if (isTerminal(item))
        return shortLabel(item.detail);
    return item.caption == item.title ? QString() : shortLabel(item.caption);
}

QString repeatsOf(const Item& group) {
    return "×" + QString::number(group.repeats);
}

double roomForRepeats(const Item& group) {
    return group.repeats == 0 ? 0 : widthOf(repeatsOf(group), Face::Title) + 12 + kWordGap;
}

double widthOfLine(const Item& item) {
    const QString aside = asideOf(item);
    return widthOf(shortLabel(item.title), Face::Title) +
           (aside.isEmpty() ? 0 : kWordGap + widthOf(aside, Face::Caption));
}

QString summaryOf(const Item& group, const QString& size) {
    return group.caption.empty() ? size : shortLabel(group.caption) + " · " + size;
}

} // namespace

QSizeF measureItem(const Item& item, bool isOpen) {
    // Rounded, so that neighbours line up, and blocks which differ only in their numbering share one layout.
    const auto rounded = [](double width) { return std::ceil(width / 24) * 24; };
    if (!item.isGroup()) {
        // Half of the box, and a little of the gap beside it, is the room for the shape under it.
        const double forShape = isTerminal(item) ? 0 : 2 * widthOf(shapeLabel(item.detail), Face::Shape) - 8;
        const double forText = widthOfLine(item) + (isTerminal(item) ? 3 : 2) * kInset;
        return {rounded(std::max({kMinNodeWidth, forShape, forText})), kNodeHeight};
    }
    const double title = kToggleWidth + widthOf(shortLabel(item.title), Face::Title);
    if (isOpen) {
        // The middle of a header is left to the edges that enter.
        const double right = widthOf(shortLabel(item.caption), Face::Caption) + roomForRepeats(item) + kInset;
        return {rounded(2 * (std::max(title, right) + kWordGap)), kGroupHeight};
    }
    const double summary = kToggleWidth + widthOf(summaryOf(item, shortLabel(item.detail)), Face::Caption);
    return {rounded(std::max(kMinGroupWidth, std::max(title, summary) + roomForRepeats(item) + kInset)),
            kGroupHeight + (item.repeats > 0 ? kCardsBelow * kCardStep : 0)};
}

QRectF toggleArea(const Scene::Box& box) {
    return {box.rect.topLeft(), QSizeF(kToggleWidth, box.isOpen ? kGroupHeaderHeight + 2 : kGroupHeight)};
}

BoxPainter::BoxPainter(QPainter& painter, const Frame& frame)
    : m_painter(painter), m_frame(frame), m_tree(*frame.drawing.tree), m_toDevice(painter.deviceTransform()) {
}

/// On whole pixels of the device, so that outlines are sharp at any zoom.
void BoxPainter::paintCard(const QRectF& rect, double radius, const QColor& fill, const QColor& outline,
                           double width) {
    const double scale = m_toDevice.m11();
    const double pixels = std::max(1.0, std::round(width * scale * std::max(1.0, 0.8 / m_frame.zoom)));
    const double inset = outline.isValid() ? pixels / 2 : 0;
    const QRectF exact = m_toDevice.mapRect(rect);
    const QRectF snapped(QPointF(std::round(exact.left()) + inset, std::round(exact.top()) + inset),
                         QPointF(std::round(exact.right()) - inset, std::round(exact.bottom()) - inset));
    m_painter.setPen(outline.isValid() ? QPen(outline, pixels / scale) : QPen(Qt::NoPen));
    m_painter.setBrush(fill);
    m_painter.drawRoundedRect(m_toDevice.inverted().mapRect(snapped), radius, radius);
}

void BoxPainter::paintGround(const Scene::Box& openGroup) {
    const ItemId group = openGroup.item;
    QColor outline = group == m_frame.hovered ? colors().faint : colors().border;
    if (m_frame.marks.isWhollySelected(group))
        outline = colors().accent;
    else if (m_frame.marks.isDimmed(group))
        outline = blend(outline, groundUnder(openGroup), 0.5);
    // A group can be a thousand screens high.
    constexpr double kBeyond = 4 * kRadius;
    paintCard(openGroup.rect & m_frame.visible.adjusted(-kBeyond, -kBeyond, kBeyond, kBeyond), 1.5 * kRadius,
              groundAt(m_frame.drawing.depths[group]), outline, 1);
}

void BoxPainter::paintHeader(const Scene::Box& openGroup) {
    const Item& group = m_tree[openGroup.item];
    const QColor ground = groundAt(m_frame.drawing.depths[openGroup.item]);
    const auto ink = [&](const QColor& color) {
        return m_frame.marks.isDimmed(openGroup.item) ? dimmed(color, ground) : color;
    };
    const QRectF whole(openGroup.rect.left() + kToggleWidth, openGroup.rect.top() + 1,
                       openGroup.rect.width() - kToggleWidth - kInset, kGroupHeaderHeight);
    if (whole.bottom() < m_frame.visible.top())
        return;
    paintToggle(openGroup, ink(colors().muted));

    // The title of a wide group slides along to stay in view, and then may lie over an edge.
    const QString title = shortLabel(group.title);
    QRectF place(whole.topLeft(), QSizeF(widthOf(title, Face::Title), whole.height()));
    place.moveLeft(
        std::max(whole.left(), std::min(m_frame.visible.left() + kInset, whole.right() - place.width())));
    if (place.left() > whole.left())
        m_painter.fillRect(place.adjusted(-2, 4, 2, -4), ground);
    m_frame.lettering.draw(m_painter, place, Qt::AlignLeft, title, Face::Title, ink(colors().text));

    const QString caption = shortLabel(group.caption);
    QRectF rest(place.topRight(), whole.bottomRight());
    if (rest.width() < widthOf(caption, Face::Caption) + roomForRepeats(group) + kWordGap)
        return;
    rest.setWidth(rest.width() - paintRepeats(group, rest, ink(colors().text), ground));
    m_frame.lettering.draw(m_painter, rest, Qt::AlignRight, caption, Face::Caption, ink(colors().muted));
}

void BoxPainter::paintHalo(const QRectF& rect, double radius) {
    constexpr double kWidth = 3;
    QColor glow = colors().accent;
    glow.setAlpha(56);
    paintCard(rect.adjusted(-kWidth, -kWidth, kWidth, kWidth), radius + kWidth, glow, {}, 0);
}

void BoxPainter::paintClosed(const Scene::Box& box) {
    const Item& item = m_tree[box.item];
    const QColor ground = groundUnder(box);
    BoxStyle style = styleOf(m_tree, m_frame.marks, box.item, ground);
    if (box.item == m_frame.hovered && style.outlineWidth == 1)
        style.outline = colors().muted;
    if (m_frame.zoom < kMinTitleZoom) {
        style.fill = blend(style.fill, style.outline, 0.35);
        if (const QColor signal = signalOf(m_frame.marks, box.item); signal.isValid())
            style.fill = style.outline = signal;
    }

    const double radius = isTerminal(item) ? kNodeHeight / 2 : kRadius;
    QRectF face = box.rect;
    if (item.repeats > 0) {
        face.setHeight(kGroupHeight);
        for (int card = kCardsBelow; card > 0; --card) {
            const double step = card * kCardStep;
            paintCard(face.adjusted(1.5 * step, step, -1.5 * step, step), radius,
                      blend(style.fill, ground, 0.2 * card), blend(style.outline, ground, 0.15 * card), 1);
        }
    }
    if (m_frame.marks.isWhollySelected(box.item))
        paintHalo(face, radius);
    paintCard(face, radius, style.fill, style.outline, style.outlineWidth);

    if (m_frame.zoom < kMinTitleZoom)
        return;
    if (m_frame.zoom < kMinSmallTextZoom) {
        m_frame.lettering.draw(m_painter, face.adjusted(4, 0, -4, 0), Qt::AlignHCenter,
                               shortLabel(item.title) + (item.repeats > 0 ? " " + repeatsOf(item) : ""),
                               Face::FarTitle, style.title);
    } else if (item.isGroup()) {
        paintGroupText(box, face, style);
    } else {
        paintNodeText(item, face, style);
    }
}

void BoxPainter::paintNodeText(const Item& item, const QRectF& rect, const BoxStyle& style) {
    const double margin = (rect.width() - widthOfLine(item)) / 2;
    const QRectF line = rect.adjusted(margin, 0, -margin, 0);
    m_frame.lettering.draw(m_painter, line, Qt::AlignLeft, shortLabel(item.title), Face::Title, style.title);
    m_frame.lettering.draw(m_painter, line.translated(0, 0.7), Qt::AlignRight, asideOf(item), Face::Caption,
                           isTerminal(item) ? style.shape : style.caption);
}

void BoxPainter::paintGroupText(const Scene::Box& box, const QRectF& rect, const BoxStyle& style) {
    const Item& group = m_tree[box.item];
    QRectF text = rect.adjusted(kToggleWidth, 4, -kInset, -4);
    paintToggle(box, style.caption);
    text.setWidth(text.width() - paintRepeats(group, text, style.title, style.fill));
    const QRectF upper(text.topLeft(), QSizeF(text.width(), 17));
    m_frame.lettering.draw(m_painter, upper, Qt::AlignLeft, shortLabel(group.title), Face::Title,
                           style.title);

    // What a hunt has left matters more than the class.
    const QString size = sizeOfGroup(m_tree, m_frame.marks, box.item);
    const bool isHunted = m_frame.marks.has(Mark::Suspect, box.item);
    m_frame.lettering.draw(m_painter, {upper.bottomLeft(), text.bottomRight()}, Qt::AlignLeft,
                           isHunted ? size : summaryOf(group, size), Face::Caption,
                           isHunted ? style.title : style.caption);
}

double BoxPainter::paintRepeats(const Item& group, const QRectF& row, const QColor& ink,
                                const QColor& ground) {
    const double room = roomForRepeats(group);
    if (room == 0)
        return 0;
    constexpr double kHeight = 18;
    const QRectF pill(row.right() - room + kWordGap, row.center().y() - kHeight / 2, room - kWordGap,
                      kHeight);
    paintCard(pill, kHeight / 2, blend(ground, ink, 0.12), {}, 0);
    m_frame.lettering.draw(m_painter, pill, Qt::AlignHCenter, repeatsOf(group), Face::Title, ink);
    return room;
}

void BoxPainter::paintToggle(const Scene::Box& box, const QColor& ink) {
    const QPointF centre = toggleArea(box).center() + QPointF(1, 0);
    const QPointF tip = box.isOpen ? QPointF(0, 1.8) : QPointF(1.8, 0);
    const QPointF wing = 2 * tip.transposed();
    m_painter.setPen(QPen(ink, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    m_painter.drawPolyline(QPolygonF{centre - tip - wing, centre + tip, centre - tip + wing});
}

void BoxPainter::paintBadges(const Scene::Box& box) {
    const bool isFar = m_frame.zoom < kMinSmallTextZoom;
    const bool isAtFault = m_frame.marks.isAtFault(box.item);
    if (isFar && !isAtFault)
        return;
    std::vector<Badge> badges = badgesOf(m_tree, m_frame.marks, box.item);
    if (badges.empty())
        return;
    m_painter.save();
    m_painter.translate(box.rect.topRight());
    // From afar, a failure keeps its size on the screen, so that it can be found in a large graph.
    if (isFar) {
        badges = {{"!", badges.front().fill, badges.front().ink}};
        m_painter.scale(1 / m_frame.zoom, 1 / m_frame.zoom);
    }
    const QColor ground = groundUnder(box);
    const bool isDimmed = m_frame.marks.isDimmed(box.item) && !isAtFault;
    const auto shade = [&](const QColor& color) { return isDimmed ? dimmed(color, ground) : color; };
    double right = 6;
    for (const Badge& badge : badges) {
        const double width = std::max(kBadgeHeight, widthOf(badge.text, badge.face) + 8);
        if (width - right > box.rect.width() && &badge != &badges.front())
            break;
        const QRectF pill(right - width, 4 - kBadgeHeight, width, kBadgeHeight);
        m_painter.setPen(QPen(shade(blend(badge.fill, colors().text, 0.25)), 0.8));
        m_painter.setBrush(shade(badge.fill));
        m_painter.drawRoundedRect(pill, kBadgeHeight / 2, kBadgeHeight / 2);
        m_frame.lettering.draw(m_painter, pill, Qt::AlignHCenter, badge.text, badge.face, shade(badge.ink));
        right -= width + 2;
    }
    m_painter.restore();
}

} // namespace fxsleuth::viewers

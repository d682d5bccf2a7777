#include "viewers/graph/scene_painter.h"

#include "viewers/theme.h"

#include <QPainter>
#include <QPainterPath>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

/// How far a badge reaches beyond its box.
constexpr double kOverhang = 16;
// These are on the screen.
constexpr double kMinGroupSize = 6;
constexpr double kMinWireLength = 3;
constexpr double kMinSignalSize = 3;
constexpr double kSignHeight = 18;

/// In the order in which they are painted.
enum class Stress { Dimmed, Plain, Traced, Selected };

class ScenePainter {
public:
    ScenePainter(QPainter& painter, const Frame& frame)
        : m_painter(painter), m_frame(frame), m_drawing(frame.drawing), m_marks(frame.marks),
          m_boxes(painter, frame) {
        const double margin = kOverhang / std::min(1.0, frame.zoom);
        const QRectF reach = frame.visible.adjusted(-margin, -margin, margin, margin);
        for (const Scene::Box& box : m_drawing.scene.boxes) {
            if (box.rect.intersects(reach))
                (box.isOpen ? m_open : m_closed).push_back(&box);
        }
        std::erase_if(m_open,
                      [&](const Scene::Box* box) { return box->rect.height() * frame.zoom < kMinGroupSize; });
    }

    void paint() {
        m_painter.setRenderHint(QPainter::Antialiasing);
        for (const Scene::Box* box : m_open)
            m_boxes.paintGround(*box);
        paintWires();
        if (m_frame.zoom >= kMinSmallTextZoom) {
            paintShapes();
            for (const Scene::Box* box : m_open)
                m_boxes.paintHeader(*box);
        }
        if (m_frame.zoom >= kMinOutlineZoom) {
            for (const Scene::Box* box : m_closed)
                m_boxes.paintClosed(*box);
        } else {
            paintSpecks();
        }
        if (m_frame.zoom < kMinSmallTextZoom)
            paintSigns();
        paintBadges();
    }

private:
    Stress stressOf(const Link& link) const {
        const auto anyConsumer = [&](auto predicate) {
            return std::ranges::any_of(link.consumers, predicate);
        };
        const auto isSelected = [&](ItemId item) { return m_marks.has(Mark::Selected, item); };
        const auto isLit = [&](ItemId item) { return !m_marks.isDimmed(item); };
        if (m_marks.isOn(Mark::Selected) && (isSelected(link.producer) || anyConsumer(isSelected)))
            return Stress::Selected;
        if (!isLit(link.producer) || !anyConsumer(isLit))
            return Stress::Dimmed;
        return m_marks.isOn(Mark::Traced) ? Stress::Traced : Stress::Plain;
    }

    Stress stressOf(const Scene::Wire& wire) const {
        Stress stress = Stress::Dimmed;
        for (const Link* link : wire.links)
            stress = std::max(stress, stressOf(*link));
        return stress;
    }

    QPen penFor(Stress stress) const {
        const Colors& theme = colors();
        const bool isBold = stress >= Stress::Traced;
        QPen pen(stress == Stress::Selected ? theme.accent
                 : stress == Stress::Traced ? blend(theme.text, theme.accent, 0.35)
                 : stress == Stress::Plain  ? blend(theme.faint, theme.muted, m_frame.zoom < 1 ? 0 : 0.25)
                                            : dimmed(theme.faint, groundAt(1)),
                 isBold ? 1.7 : 1.0, Qt::SolidLine, Qt::FlatCap);
        // Qt draws a line of one pixel many times faster than a wider one.
        if (pen.widthF() * m_painter.deviceTransform().m11() < 1.3)
            pen.setWidth(0);
        return pen;
    }

    void paintWires() {
        std::map<Stress, std::vector<const Scene::Wire*>> layers;
        for (size_t i = 0; i < m_drawing.wireBounds.size(); ++i) {
            const QRectF& bounds = m_drawing.wireBounds[i];
            if (bounds.intersects(m_frame.visible) &&
                (bounds.width() + bounds.height()) * m_frame.zoom > kMinWireLength)
                layers[stressOf(m_drawing.scene.wires[i])].push_back(&m_drawing.scene.wires[i]);
        }
        for (const auto& [stress, wires] : layers) {
            const QPen pen = penFor(stress);
            for (const Scene::Wire* wire : wires)
                paintWire(*wire, pen);
        }
    }

    void paintWire(const Scene::Wire& wire, const QPen& pen) {
        const Route& route = wire.route;
        QPainterPath path(route.front());
        for (size_t i = 1; i + 2 < route.size(); i += 3)
            path.cubicTo(route[i], route[i + 1], route[i + 2]);
        m_painter.strokePath(path, pen);
        if (m_frame.zoom < kMinTitleZoom)
            return;
        const Link& link = *wire.links.front();
        // The dot stands for the end that is not drawn.
        const bool endsInDot = link.isStub && link.to == kNoItem;
        if (link.isStub) {
            m_painter.setPen(pen);
            m_painter.setBrush(colors().canvas);
            m_painter.drawEllipse(endsInDot ? route.back() : route.front(), 2.5, 2.5);
        }
        if (wire.hasArrow && !endsInDot)
            paintArrow(route, pen.color());
    }

    void paintArrow(const Route& route, const QColor& color) {
        const QPointF tip = route.back();
        const QPointF direction = tip - route[route.size() - 2];
        const double length = std::hypot(direction.x(), direction.y());
        const QPointF along = length > 0.1 ? direction / length : QPointF(0, 1);
        const QPointF across(-along.y(), along.x());
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(color);
        m_painter.drawPolygon(
            QPolygonF{tip, tip - 6.5 * along + 3.2 * across, tip - 6.5 * along - 3.2 * across});
    }

    void paintShapes() {
        for (const EdgeLabel& label : m_drawing.labels) {
            if (!label.rect.intersects(m_frame.visible))
                continue;
            const QColor ground = groundAt(m_drawing.depths[label.group]);
            if (label.coversEdge)
                m_painter.fillRect(label.rect.adjusted(-1, 1, 1, -1), ground);
            m_frame.lettering.draw(m_painter, label.rect, Qt::AlignLeft, label.text, Face::Shape,
                                   m_marks.isDimmed(label.source) ? dimmed(colors().type, ground)
                                                                  : colors().type);
        }
    }

    /// Boxes too small for an outline are plain bars, and then vanish. Marked ones always stay.
    void paintSpecks() {
        const double pixel = 1 / m_frame.zoom;
        m_painter.setRenderHint(QPainter::Antialiasing, false);
        for (const Speck& speck : specksOf(m_marks, m_closed)) {
            if (speck.urgency > 0)
                m_painter.fillRect(atLeast(speck.rect, kMinSignalSize * pixel), speck.color);
            else if (speck.rect.height() >= pixel / 2)
                m_painter.fillRect(atLeast(speck.rect, pixel), speck.color);
        }
        m_painter.setRenderHint(QPainter::Antialiasing);
    }

    static QRectF atLeast(const QRectF& rect, double side) {
        QRectF grown({}, rect.size().expandedTo({side, side}));
        grown.moveCenter(rect.center());
        return grown;
    }

    /// From afar, open groups have titles of a readable size, the outer ones first, where there is room.
    void paintSigns() {
        const double zoom = m_frame.zoom;
        std::vector<const Scene::Box*> groups = m_open;
        std::ranges::stable_sort(groups, {},
                                 [&](const Scene::Box* box) { return m_drawing.depths[box->item]; });
        const auto toScreen = [&](const QRectF& rect) {
            return QRectF((rect.topLeft() - m_frame.visible.topLeft()) * zoom, rect.size() * zoom);
        };
        m_painter.save();
        m_painter.translate(m_frame.visible.topLeft());
        m_painter.scale(1 / zoom, 1 / zoom);
        std::vector<QRectF> taken;
        for (const Scene::Box* box : groups) {
            const QRectF place = toScreen(box->rect);
            const Item& group = (*m_drawing.tree)[box->item];
            // The layers of a fold are a ruler, however small they are.
            const bool isLayer = (*m_drawing.tree)[group.parent].repeats > 0;
            if ((!isLayer && place.height() < 1.5 * kSignHeight) || place.top() < -kSignHeight)
                continue;
            const QString title = shortLabel(group.title);
            const QSizeF size(std::ceil(widthOf(title, Face::Title)) + 12, kSignHeight);
            // It hangs out to the left of a narrow group, and so leaves the boxes uncovered.
            const double overhang = std::max(0.0, size.width() + 4 - place.width() / 2);
            const bool isBeside = overhang > 0 && zoom < kMinTitleZoom;
            const double left = std::max(2.0, place.left() - (isBeside ? size.width() + 3 : overhang));
            if (place.right() < left)
                continue;
            const double top =
                place.top() - (isBeside ? 0 : std::max(0.0, kSignHeight - (kGroupHeaderHeight + 8) * zoom));
            QRectF sign(QPointF(std::round(left) + 0.5, std::round(top) + 0.5), size);
            const auto overlaps = [&](const QRectF& other) { return other.intersects(sign); };
            if (std::ranges::any_of(taken, overlaps))
                continue;
            taken.push_back(sign.adjusted(-2, -4, 2, 4));
            m_painter.setPen(
                QPen(m_marks.isWhollySelected(box->item) ? colors().accent : colors().border, 1));
            m_painter.setBrush(colors().paper);
            m_painter.drawRoundedRect(sign, 5, 5);
            m_frame.lettering.draw(m_painter, sign, Qt::AlignHCenter, title, Face::Title,
                                   m_marks.isDimmed(box->item) ? colors().faint : colors().text);
        }
        m_painter.restore();
    }

    void paintBadges() {
        // From afar, the badges of neighbours would pile up.
        const double spacing = m_frame.zoom < kMinSmallTextZoom ? kOverhang / m_frame.zoom : 0;
        std::optional<QPointF> last;
        for (const Scene::Box* box : m_closed) {
            if (spacing > 0 && !m_marks.isAtFault(box->item))
                continue;
            if (last && (*last - box->rect.topRight()).manhattanLength() < spacing)
                continue;
            last = box->rect.topRight();
            m_boxes.paintBadges(*box);
        }
    }

    QPainter& m_painter;
    const Frame& m_frame;
    const Drawing& m_drawing;
    const GraphMarks& m_marks;
    BoxPainter m_boxes;
    // Those in view.
    std::vector<const Scene::Box*> m_open;
    std::vector<const Scene::Box*> m_closed;
};

} // namespace

void paintScene(QPainter& painter, const Frame& frame) {
    ScenePainter(painter, frame).paint();
}

} // namespace fxsleuth::viewers

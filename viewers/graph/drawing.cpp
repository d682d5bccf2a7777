#include "viewers/graph/drawing.h"

#include "core/graph/print.h"
#include "core/support/error.h"
#include "viewers/graph/lettering.h"

#include <QLineF>
#include <QPolygonF>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr double kLabelHeight = 12;
constexpr double kLabelGap = 5;
constexpr int kStepsPerCurve = 6;
constexpr double kCellSize = 128;

std::vector<QLineF> flatten(const Route& route) {
    std::vector<QLineF> lines;
    QPointF last = route.front();
    for (size_t i = 0; i + 3 < route.size(); i += 3) {
        for (int step = 1; step <= kStepsPerCurve; ++step) {
            const double t = static_cast<double>(step) / kStepsPerCurve;
            const double u = 1 - t;
            const QPointF next = u * u * u * route[i] + 3 * u * u * t * route[i + 1] +
                                 3 * u * t * t * route[i + 2] + t * t * t * route[i + 3];
            lines.emplace_back(std::exchange(last, next), next);
        }
    }
    return lines;
}

/// From the leftmost to the rightmost point of the line between two heights, if it passes there.
std::optional<std::pair<double, double>> spanOf(const QLineF& line, double top, double bottom) {
    const double from = std::max(top, std::min(line.y1(), line.y2()));
    const double to = std::min(bottom, std::max(line.y1(), line.y2()));
    if (from > to)
        return std::nullopt;
    const bool isLevel = std::abs(line.dy()) < 1e-6;
    const double first = isLevel ? line.x1() : line.x1() + line.dx() * (from - line.y1()) / line.dy();
    const double second = isLevel ? line.x2() : line.x1() + line.dx() * (to - line.y1()) / line.dy();
    return std::pair(std::min(first, second), std::max(first, second));
}

/// Finds what is near a place without a look at everything.
template <typename Thing>
class Grid {
public:
    void add(const QRectF& place, const Thing& thing) {
        for (const auto& cell : cellsOf(place))
            m_cells[cell].push_back(thing);
    }

    template <typename Predicate>
    bool anyNear(const QRectF& place, Predicate predicate) const {
        return std::ranges::any_of(cellsOf(place), [&](const auto& cell) {
            const auto found = m_cells.constFind(cell);
            return found != m_cells.constEnd() && std::ranges::any_of(*found, predicate);
        });
    }

private:
    static std::vector<std::pair<int, int>> cellsOf(const QRectF& place) {
        const auto cellAt = [](double position) {
            return static_cast<int>(std::floor(position / kCellSize));
        };
        std::vector<std::pair<int, int>> cells;
        for (int row = cellAt(place.top()); row <= cellAt(place.bottom()); ++row) {
            for (int column = cellAt(place.left()); column <= cellAt(place.right()); ++column)
                cells.emplace_back(row, column);
        }
        return cells;
    }

    QHash<std::pair<int, int>, std::vector<Thing>> m_cells;
};

/// Labels each value once, where it leaves a closed box or the groups around that. A label that has no room
/// is left out.
class LabelPlacer {
public:
    LabelPlacer(const Drawing& drawing, const std::stop_token& stop)
        : m_drawing(drawing), m_tree(*drawing.tree), m_stop(stop) {}

    std::vector<EdgeLabel> place() && {
        for (const Scene::Box& box : m_drawing.scene.boxes)
            addObstacle(box);
        std::map<std::pair<ItemId, QString>, std::vector<size_t>> wiresByLabel;
        for (size_t i = 0; i < m_drawing.scene.wires.size(); ++i) {
            throwIfCancelled(m_stop);
            const Scene::Wire& wire = m_drawing.scene.wires[i];
            for (const QLineF& line : flatten(wire.route))
                m_lines.add(QRectF(line.p1(), line.p2()).normalized(), line);
            if (const QString text = textOf(wire); !text.isEmpty())
                wiresByLabel[{m_drawing.standIn(wire.links.front()->producer)->item, text}].push_back(i);
        }
        std::vector<EdgeLabel> labels;
        for (auto& [key, wires] : wiresByLabel) {
            throwIfCancelled(m_stop);
            std::ranges::stable_sort(wires, {},
                                     [&](size_t i) { return m_drawing.scene.wires[i].route.front().y(); });
            if (std::optional<EdgeLabel> label = findRoom(key.first, key.second, wires)) {
                m_solids.add(label->rect, label->rect);
                labels.push_back(std::move(*label));
            }
        }
        return labels;
    }

private:
    void addObstacle(const Scene::Box& box) {
        const QRectF& rect = box.rect;
        if (!box.isOpen) {
            m_solids.add(rect, rect);
            return;
        }
        for (const QRectF& side : {QRectF(rect.left(), rect.top(), rect.width(), kGroupHeaderHeight),
                                   QRectF(rect.left(), rect.bottom() - 1, rect.width(), 1),
                                   QRectF(rect.left(), rect.top(), 1, rect.height()),
                                   QRectF(rect.right() - 1, rect.top(), 1, rect.height())})
            m_solids.add(side, side);
    }

    QString textOf(const Scene::Wire& wire) const {
        const Link& link = *wire.links.front();
        // An input's own box gives its shape.
        if (link.from == kNoItem || link.isStub || m_tree[link.from].kind == Item::Kind::Input ||
            (m_drawing.scene.find(link.from)->isOpen && wire.links.size() > 1))
            return {};
        const QString shape =
            shapeLabel(link.type != nullptr ? formatType(*link.type) : m_tree[link.producer].detail);
        return wire.links.size() == 1 ? shape : shape + " +" + QString::number(wire.links.size() - 1);
    }

    bool isFree(const QRectF& rect, ItemId group) const {
        const QRectF padded = rect.adjusted(-2, -1, 2, 1);
        return (group == kRootItem || m_drawing.scene.find(group)->rect.contains(padded)) &&
               !m_solids.anyNear(padded, [&](const QRectF& solid) { return solid.intersects(padded); });
    }

    bool coversEdge(const QRectF& rect) const {
        return m_lines.anyNear(rect.adjusted(-2, 0, 2, 0), [&](const QLineF& line) {
            const auto span = spanOf(line, rect.top(), rect.bottom());
            return span && span->first < rect.right() + 2 && span->second > rect.left() - 2;
        });
    }

    /// To the right of the wire, to its left and on it, `drop` below its start.
    std::vector<QRectF> placesAlong(size_t wire, double drop, double width) const {
        const Route& route = m_drawing.scene.wires[wire].route;
        const double top = route.front().y() + drop;
        double left = std::numeric_limits<double>::max();
        double right = std::numeric_limits<double>::lowest();
        for (const QLineF& line : flatten(route)) {
            if (const auto span = spanOf(line, top, top + kLabelHeight)) {
                left = std::min(left, span->first);
                right = std::max(right, span->second);
            }
        }
        if (left > right)
            return {};
        return {{right + kLabelGap, top, width, kLabelHeight},
                {left - kLabelGap - width, top, width, kLabelHeight},
                {(left + right - width) / 2, top, width, kLabelHeight}};
    }

    std::optional<EdgeLabel> findRoom(ItemId source, const QString& text,
                                      const std::vector<size_t>& wires) const {
        const double width = std::ceil(widthOf(text, Face::Shape));
        std::optional<EdgeLabel> lastResort;
        for (const double drop : {4.0, 2.0, 9.0, kRowGap + 4}) {
            for (const size_t wire : wires) {
                const ItemId group = m_tree[m_drawing.scene.wires[wire].links.front()->from].parent;
                for (const QRectF& rect : placesAlong(wire, drop, width)) {
                    if (!isFree(rect, group))
                        continue;
                    if (!coversEdge(rect))
                        return EdgeLabel{rect, text, source, group};
                    if (!lastResort)
                        lastResort = {rect, text, source, group, true};
                }
            }
        }
        return lastResort;
    }

    const Drawing& m_drawing;
    const ModuleTree& m_tree;
    const std::stop_token& m_stop;
    Grid<QRectF> m_solids;
    Grid<QLineF> m_lines;
};

} // namespace

Drawing::Drawing(std::shared_ptr<const ModuleTree> itsTree, Scene itsScene, const std::stop_token& stop)
    : tree(std::move(itsTree)), scene(std::move(itsScene)), depths(tree->size()) {
    for (const Scene::Box& box : scene.boxes) {
        depths[box.item] = depths[(*tree)[box.item].parent] + 1;
        bounds |= box.rect;
    }
    for (const Scene::Wire& wire : scene.wires) {
        const QPolygonF hull(QList<QPointF>(wire.route.begin(), wire.route.end()));
        bounds |= wireBounds.emplace_back(hull.boundingRect().adjusted(-4, -4, 4, 4));
    }
    labels = LabelPlacer(*this, stop).place();
    for (const EdgeLabel& label : labels)
        bounds |= label.rect;
    constexpr double kMargin = 16;
    bounds.adjust(-kMargin, -kMargin, kMargin, kMargin);
}

const Scene::Box* Drawing::standIn(ItemId item) const {
    while (item != kNoItem && scene.find(item) == nullptr)
        item = (*tree)[item].parent;
    return scene.find(item);
}

} // namespace fxsleuth::viewers

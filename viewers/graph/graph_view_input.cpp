#include "viewers/graph/graph_view.h"
#include "viewers/theme.h"

#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr double kPanStep = 80;

struct Arrow {
    Direction direction;
    QPointF pan;
};

std::optional<Arrow> arrowOf(int key) {
    switch (key) {
    case Qt::Key_Left: return Arrow{Direction::Left, {kPanStep, 0}};
    case Qt::Key_Right: return Arrow{Direction::Right, {-kPanStep, 0}};
    case Qt::Key_Up: return Arrow{Direction::Up, {0, kPanStep}};
    case Qt::Key_Down: return Arrow{Direction::Down, {0, -kPanStep}};
    default: return std::nullopt;
    }
}

} // namespace

void GraphView::panBy(QPointF distance) {
    if (!m_drawing)
        return;
    m_viewport.panBy(distance);
    noteUserMoved();
}

void GraphView::zoomAround(QPointF point, double factor) {
    if (!m_drawing)
        return;
    m_viewport.zoomAround(point, factor);
    noteUserMoved();
}

void GraphView::zoomBy(double factor) {
    zoomAround(QRectF(rect()).center(), factor);
}

void GraphView::fit() {
    if (!m_drawing)
        return;
    m_viewport.fit();
    noteUserMoved();
}

const Scene::Box* GraphView::boxAt(QPointF point) const {
    return m_drawing ? m_drawing->scene.boxAt(m_viewport.toScene(point)) : nullptr;
}

void GraphView::select(const std::vector<ItemId>& items, bool adds) {
    if (!m_tree)
        return;
    std::vector<bool> isChosen(m_tree->size());
    for (const ItemId item : items) {
        for (const ItemId leaf : leavesOf(*m_tree, item))
            isChosen[leaf] = true;
    }
    OriginSet origins = adds ? m_selection.selected() : OriginSet();
    Pick pick{.stage = m_stage};
    for (ItemId id = 0; id < m_tree->size(); ++id) {
        const Item& item = (*m_tree)[id];
        if (isChosen[id])
            origins.insert(item.origins.begin(), item.origins.end());
        if (item.node != nullptr && (isChosen[id] || (adds && marks().has(Mark::Selected, id))))
            pick.nodes.push_back(item.node->name);
    }
    if (!origins.empty() || !pick.nodes.empty())
        pick.graph = {m_tree, &m_tree->graph()};
    m_selection.select(std::move(origins), this, std::move(pick));
}

ItemId GraphView::currentItem() const {
    const std::vector<ItemId> selected = m_drawing ? marks().outermostSelected() : std::vector<ItemId>();
    if (selected.empty())
        return kNoItem;
    const auto inView = std::ranges::find_if(selected, [&](ItemId item) {
        return m_drawing->standIn(item)->rect.intersects(m_viewport.visible());
    });
    return m_drawing->standIn(inView != selected.end() ? *inView : selected.front())->item;
}

void GraphView::walk(Direction direction) {
    if (!m_drawing)
        return;
    ItemId next = kNoItem;
    if (const ItemId current = currentItem(); current != kNoItem)
        next = neighbourOf(*m_drawing, current, direction);
    else if (const auto inView = closedBoxesIn(*m_drawing, m_viewport.visible()); !inView.empty())
        next = inView.front()->item;
    if (next == kNoItem)
        return;
    m_viewport.bringIntoView(m_drawing->scene.find(next)->rect);
    noteUserMoved();
    select({next}, false);
}

/// On a node, it closes the group around it.
void GraphView::toggleCurrent() {
    ItemId item = currentItem();
    if (item != kNoItem && !(*m_tree)[item].isGroup())
        item = (*m_tree)[item].parent;
    if (item != kNoItem && item != kRootItem)
        toggle(item);
}

bool GraphView::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const Scene::Box* box = boxAt(help->pos());
        const bool isOnBox = box != nullptr && (!box->isOpen || m_viewport.toScene(help->pos()).y() <
                                                                    box->rect.top() + kGroupHeaderHeight);
        QToolTip::showText(help->globalPos(),
                           isOnBox ? plainToolTip(describeItem(*m_tree, marks(), box->item)) : "", this);
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture)
            zoomAround(gesture->position(), 1 + gesture->value());
    } else if (event->type() == QEvent::Leave) {
        m_hovered = kNoItem;
        update();
    }
    return QWidget::event(event);
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::RightButton) {
        m_drag = {.start = event->position(),
                  .last = event->position(),
                  .isBand =
                      event->button() == Qt::LeftButton && event->modifiers().testFlag(Qt::ShiftModifier)};
    }
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    if (!m_drag) {
        const Scene::Box* box = boxAt(event->position());
        const ItemId hovered = box != nullptr ? box->item : kNoItem;
        if (std::exchange(m_hovered, hovered) != hovered)
            update();
        return;
    }
    const QPointF distance = event->position() - m_drag->last;
    m_drag->hasMoved |= distance.manhattanLength() >= QApplication::startDragDistance();
    if (!m_drag->hasMoved)
        return;
    m_drag->last = event->position();
    setCursor(m_drag->isBand ? Qt::CrossCursor : Qt::ClosedHandCursor);
    if (m_drag->isBand)
        update();
    else
        panBy(distance);
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
    unsetCursor();
    const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt);
    if (!drag || !m_drawing || event->button() != Qt::LeftButton)
        return;
    if (drag->hasMoved) {
        if (!drag->isBand)
            return;
        const QRectF band = QRectF(drag->start, event->position()).normalized().adjusted(0, 0, 1, 1);
        std::vector<ItemId> items;
        for (const Scene::Box* box : closedBoxesIn(*m_drawing, m_viewport.toScene(band)))
            items.push_back(box->item);
        select(items, event->modifiers().testFlag(Qt::ControlModifier));
        return;
    }
    const Scene::Box* box = boxAt(event->position());
    // From afar there is no arrow to click.
    m_didToggleOnClick = box != nullptr && (*m_tree)[box->item].isGroup() &&
                         m_viewport.zoom() >= kMinSmallTextZoom &&
                         toggleArea(*box).contains(m_viewport.toScene(event->position()));
    if (m_didToggleOnClick)
        toggle(box->item);
    else
        select(box != nullptr ? std::vector{box->item} : std::vector<ItemId>(),
               event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier));
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    m_drag.reset();
    const Scene::Box* box = boxAt(event->position());
    if (!std::exchange(m_didToggleOnClick, false) && event->button() == Qt::LeftButton && box != nullptr &&
        (*m_tree)[box->item].isGroup())
        toggle(box->item);
}

void GraphView::contextMenuEvent(QContextMenuEvent* event) {
    QPoint point = event->globalPos();
    if (event->reason() == QContextMenuEvent::Keyboard) {
        if (const QRectF current = rectOf(currentItem()) & rect(); !current.isEmpty())
            point = mapToGlobal(current.center().toPoint());
    } else if (const Scene::Box* box = boxAt(event->pos());
               box != nullptr && !marks().isWhollySelected(box->item)) {
        select({box->item}, false);
    }
    Q_EMIT m_selection.menuRequested(point);
}

void GraphView::wheelEvent(QWheelEvent* event) {
    constexpr double kNotch = QWheelEvent::DefaultDeltasPerStep;
    const QPointF notches = QPointF(event->angleDelta()) / kNotch;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomAround(event->position(), std::pow(kZoomStep, notches.y()));
    else
        panBy((event->modifiers().testFlag(Qt::ShiftModifier) ? notches.transposed() : notches) * kPanStep);
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    if (const std::optional<Arrow> arrow = arrowOf(event->key())) {
        if (event->modifiers().testFlag(Qt::ControlModifier))
            walk(arrow->direction);
        else
            panBy(arrow->pan);
        return;
    }
    const bool isZoom =
        event->key() == Qt::Key_Plus || event->key() == Qt::Key_Equal || event->key() == Qt::Key_Minus;
    if (!m_tree || (!isZoom && event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))) {
        QWidget::keyPressEvent(event);
        return;
    }
    const QRectF whole = m_drawing ? m_viewport.toScreen(m_drawing->bounds) : QRectF();
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoomIn(); break;
    case Qt::Key_Minus: zoomOut(); break;
    case Qt::Key_0: zoomBy(1 / m_viewport.zoom()); break;
    case Qt::Key_F: fit(); break;
    case Qt::Key_C: collapseAll(); break;
    case Qt::Key_E: expandLevel(); break;
    case Qt::Key_PageUp: panBy({0, height() - kPanStep}); break;
    case Qt::Key_PageDown: panBy({0, kPanStep - height()}); break;
    case Qt::Key_Home: panBy({0, -whole.top()}); break;
    case Qt::Key_End: panBy({0, height() - whole.bottom()}); break;
    case Qt::Key_Return:
    case Qt::Key_Enter: toggleCurrent(); break;
    case Qt::Key_Escape:
        if (isBusy())
            cancelWork();
        else
            select({}, false);
        break;
    default: QWidget::keyPressEvent(event);
    }
}

} // namespace fxsleuth::viewers

#include "viewers/graph_view.h"

#include "core/graph/print.h"
#include "core/support/text.h"
#include "viewers/graph/graph_controls.h"
#include "viewers/graph/picture_file.h"
#include "viewers/theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr double kMaxZoom = 3;
constexpr double kMaxFittedZoom = 1.15;
constexpr double kMinReadableZoom = 0.8;
constexpr double kZoomStep = 1.25;
constexpr double kPanStep = 80;
constexpr double kMargin = 24;
constexpr size_t kMaxRevealedItems = 24;
constexpr qsizetype kMaxToolTipLength = 600;

/// How far to move the span from `begin` to `end` for it to be centred, or if too long, to start in view.
double shiftIntoView(double begin, double end, double room) {
    if (begin >= 0 && end <= room)
        return 0;
    return end - begin > room - 2 * kMargin ? kMargin - begin : (room - begin - end) / 2;
}

} // namespace

GraphView::GraphView(SelectionModel& selection, QWidget* parent) : QWidget(parent), m_selection(selection) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(200, 160);
    setAccessibleName("Graph");
    connect(&selection, &SelectionModel::selectionChanged, this, &GraphView::followSelection);
    connect(&selection, &SelectionModel::blameChanged, this, [this] {
        m_emphasis.blamed = itemsAndGroupsFrom(m_selection.blamed());
        update();
    });
}

void GraphView::setTree(std::shared_ptr<const ModuleTree> tree, TreeOptions options) {
    m_options = options;
    m_tints.clear();
    m_scene = {};
    m_tree = std::move(tree);
    m_openGroups = m_tree->overview();
    m_emphasis = {.blamed = itemsAndGroupsFrom(m_selection.blamed())};
    m_framesItself = true;
    startLayout();
    followSelection(nullptr);
}

void GraphView::setTints(Tints tints) {
    m_tints = std::move(tints);
    update();
}

void GraphView::expandLevel() {
    for (const Scene::Box& box : m_scene.boxes) {
        if ((*m_tree)[box.item].isGroup())
            m_openGroups.insert(box.item);
    }
    if (m_tree)
        startLayout();
}

void GraphView::exportPicture(const std::filesystem::path& path) {
    if (m_scene.boxes.empty()) {
        Q_EMIT exportFailed("no graph is drawn yet");
        return;
    }
    m_exportJob.start(
        [this, path, tree = m_tree, scene = m_scene, emphasis = m_emphasis](const BackgroundJob::Context& job) {
            const auto paint = [&](QPainter& painter, double) {
                painter.setRenderHint(QPainter::Antialiasing);
                paintScene(painter, *tree, scene, emphasis, {{}, scene.size});
            };
            writePicture(path, scene.size, paint, job.stop);
            return [this, path] { Q_EMIT exported(QString::fromStdString(path.string())); };
        },
        [this](const QString& cause) { Q_EMIT exportFailed(cause); });
}

void GraphView::zoomIn() {
    zoomBy(kZoomStep);
}

void GraphView::zoomOut() {
    zoomBy(1 / kZoomStep);
}

QRectF GraphView::rectOf(ItemId item) const {
    const Scene::Box* box = m_scene.find(item);
    return box == nullptr ? QRectF()
                          : QRectF(box->rect.topLeft() * m_zoom + m_offset, box->rect.size() * m_zoom);
}

std::set<ItemId> GraphView::itemsAndGroupsFrom(const OriginSet& origins) const {
    std::set<ItemId> items;
    if (!m_tree)
        return items;
    for (ItemId item : m_tree->itemsFrom(origins)) {
        while (item != kRootItem && items.insert(item).second)
            item = (*m_tree)[item].parent;
    }
    return items;
}

void GraphView::followSelection(const QObject* source) {
    if (!m_tree)
        return;
    m_emphasis.selected = itemsAndGroupsFrom(m_selection.selected());
    m_pendingReveal.clear();
    if (source != this) {
        m_pendingReveal = m_tree->itemsFrom(m_selection.selected());
        m_pendingReveal.resize(std::min(m_pendingReveal.size(), kMaxRevealedItems));
        const size_t openBefore = m_openGroups.size();
        for (const ItemId item : m_pendingReveal) {
            for (const ItemId group : m_tree->groupsAround(item))
                m_openGroups.insert(group);
        }
        if (m_openGroups.size() != openBefore)
            startLayout();
        else if (!m_layoutJob.isRunning())
            revealPending();
    }
    announce();
}

void GraphView::toggle(ItemId group) {
    if (m_openGroups.erase(group) == 0)
        m_openGroups.insert(group);
    m_framesItself = false;
    startLayout(group);
}

void GraphView::collapseAll() {
    if (!m_tree)
        return;
    m_openGroups.clear();
    m_framesItself = true;
    startLayout();
}

void GraphView::startLayout(ItemId anchor) {
    m_layoutJob.start(
        [this, anchor, tree = m_tree, engine = m_engine,
         open = m_openGroups](const BackgroundJob::Context& job) {
            return [this, anchor, scene = buildScene(*tree, open, measureItem, *engine, job.stop)] {
                showScene(scene, anchor);
            };
        },
        [this](const QString& message) { Q_EMIT noteChanged("Cannot lay out the graph: " + message); });
    announce();
}

void GraphView::showScene(Scene scene, ItemId anchor) {
    const QRectF before = rectOf(anchor);
    m_scene = std::move(scene);
    const QRectF after = rectOf(anchor);
    if (m_framesItself)
        frameFirstScene();
    else if (!before.isNull() && !after.isNull())
        panBy({before.center().x() - after.center().x(), before.top() - after.top()});
    else
        panBy({});
    revealPending();
    announce();
}

void GraphView::announce() {
    QString note = displayText(countOf(m_tree->graph().nodes.size(), "node"));
    if (m_layoutJob.isRunning())
        note += " · laying out…";
    else if (!m_selection.selected().empty() && m_emphasis.selected.empty())
        note = "Nothing here corresponds to the selection";
    else if (m_scene.usedFallback)
        note += " · simple layout, as Graphviz failed";
    m_note = note;
    Q_EMIT noteChanged(note);
    update();
}

void GraphView::fit() {
    if (m_scene.size.isEmpty())
        return;
    m_zoom = std::min(
        {kMaxFittedZoom, width() / m_scene.size.width(), height() / (m_scene.size.height() + kMargin)});
    m_offset = QRectF(rect()).center() - QRectF({}, m_scene.size * m_zoom).center();
    m_framesItself = false;
    update();
}

/// All of the graph if that can still be read, or else its start.
void GraphView::frameFirstScene() {
    if (m_scene.boxes.empty())
        return;
    fit();
    if (m_zoom < kMinReadableZoom) {
        m_zoom = kMinReadableZoom;
        const double centre = m_scene.boxes.front().rect.center().x() * m_zoom;
        const double slack = width() - m_scene.size.width() * m_zoom;
        m_offset = {slack >= 0 ? slack / 2 : std::clamp(width() / 2.0 - centre, slack, 0.0), 0};
    }
    m_framesItself = true;
}

void GraphView::revealPending() {
    const auto bounds = [this] {
        QRectF united;
        for (const ItemId item : m_pendingReveal)
            united |= rectOf(item);
        return united;
    };
    if (!bounds().isNull()) {
        if (m_zoom < kMinReadableZoom / 2)
            zoomAround(bounds().center(), kMinReadableZoom / m_zoom);
        // Of items too far apart to be seen together, the first is shown.
        const bool fits = bounds().width() <= width() && bounds().height() <= height();
        const QRectF target = fits ? bounds() : rectOf(m_pendingReveal.front());
        panBy({shiftIntoView(target.left(), target.right(), width()),
               shiftIntoView(target.top(), target.bottom(), height())});
    }
    m_pendingReveal.clear();
}

void GraphView::zoomBy(double factor) {
    zoomAround(QRectF(rect()).center(), factor);
}

void GraphView::zoomAround(QPointF point, double factor) {
    if (m_scene.size.isEmpty())
        return;
    const double minZoom =
        std::min({m_zoom, 0.2, width() / m_scene.size.width(), height() / m_scene.size.height()});
    const QPointF fixed = toScene(point);
    m_zoom = std::clamp(m_zoom * factor, minZoom, kMaxZoom);
    m_offset = point - fixed * m_zoom;
    panBy({});
}

/// Some of the graph always stays in view.
void GraphView::panBy(QPointF distance) {
    const QSizeF extent = m_scene.size.expandedTo({0, 0}) * m_zoom;
    m_offset = {std::clamp(m_offset.x() + distance.x(), kPanStep - extent.width(), width() - kPanStep),
                std::clamp(m_offset.y() + distance.y(), kPanStep - extent.height(), height() - kPanStep)};
    m_framesItself = false;
    update();
}

QString GraphView::toolTipFor(ItemId id) const {
    const Item& item = (*m_tree)[id];
    QString text = item.node != nullptr
                       ? displayText(formatNode(m_tree->graph(), *item.node))
                       : displayText(item.title + "  " + item.caption) + "\n" + displayText(item.detail);
    for (const Link& link : (*m_tree)[item.parent].links) {
        const Item& producer = (*m_tree)[link.producer];
        if (link.isStub && link.to == id)
            text += "\nShared input: %" +
                    displayText(producer.node != nullptr ? producer.node->name : producer.title);
    }
    return plainToolTip(text.size() > kMaxToolTipLength ? text.left(kMaxToolTipLength) + "…" : text);
}

bool GraphView::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const Scene::Box* box = m_scene.boxAt(toScene(help->pos()));
        QToolTip::showText(help->globalPos(), box != nullptr && !box->isOpen ? toolTipFor(box->item) : "",
                           this);
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture)
            zoomAround(gesture->position(), 1 + gesture->value());
    } else if (event->type() == QEvent::Leave) {
        m_emphasis.hovered = kNoItem;
        update();
    }
    return QWidget::event(event);
}

void GraphView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colors().canvas);
    if (!m_tree)
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(m_offset);
    painter.scale(m_zoom, m_zoom);
    paintScene(painter, *m_tree, m_scene, m_emphasis, {toScene({0, 0}), toScene(rect().bottomRight())});
}

void GraphView::resizeEvent(QResizeEvent* event) {
    if (m_framesItself)
        frameFirstScene();
    else if (event->oldSize().isValid())
        panBy({(width() - event->oldSize().width()) / 2.0, 0});
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    m_lastDragPoint = event->position();
    m_isDragging = false;
    const Scene::Box* box = m_scene.boxAt(toScene(event->position()));
    if (event->button() != Qt::RightButton)
        return;
    m_lastDragPoint.reset();
    if (box != nullptr && !m_emphasis.selected.contains(box->item))
        select(box->item, false);
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    if (m_lastDragPoint) {
        const QPointF distance = event->position() - *m_lastDragPoint;
        m_isDragging |= distance.manhattanLength() >= QApplication::startDragDistance();
        if (m_isDragging) {
            setCursor(Qt::ClosedHandCursor);
            panBy(distance);
            m_lastDragPoint = event->position();
        }
        return;
    }
    const Scene::Box* box = m_scene.boxAt(toScene(event->position()));
    const ItemId hovered = box != nullptr ? box->item : kNoItem;
    if (std::exchange(m_emphasis.hovered, hovered) != hovered)
        update();
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
    unsetCursor();
    if (!std::exchange(m_lastDragPoint, std::nullopt) || m_isDragging || event->button() != Qt::LeftButton)
        return;
    const QPointF point = toScene(event->position());
    const Scene::Box* box = m_scene.boxAt(point);
    m_didToggleOnClick = box != nullptr && (*m_tree)[box->item].isGroup() && toggleArea(*box).contains(point);
    if (m_didToggleOnClick) {
        toggle(box->item);
        return;
    }
    select(box != nullptr ? box->item : kNoItem,
           event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier));
}

void GraphView::select(ItemId item, bool adds) {
    if (!m_tree)
        return;
    OriginSet origins = adds ? m_selection.selected() : OriginSet();
    Pick pick{.graph = {m_tree, &m_tree->graph()}};
    if (adds && m_selection.pick().graph == pick.graph)
        pick.nodes = m_selection.pick().nodes;
    std::vector<ItemId> pending(item != kNoItem ? 1 : 0, item);
    while (!pending.empty()) {
        const Item& next = (*m_tree)[pending.back()];
        pending.pop_back();
        pending.insert(pending.end(), next.children.rbegin(), next.children.rend());
        if (next.node != nullptr)
            pick.nodes.push_back(next.node->name);
        if (next.node == nullptr || !m_options.isStage || !next.node->origins.empty())
            origins.insert(next.origins.begin(), next.origins.end());
    }
    m_selection.select(std::move(origins), this, std::move(pick));
}

void GraphView::contextMenuEvent(QContextMenuEvent* event) {
    Q_EMIT m_selection.menuRequested(event->globalPos());
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    m_lastDragPoint.reset();
    const Scene::Box* box = m_scene.boxAt(toScene(event->position()));
    if (!std::exchange(m_didToggleOnClick, false) && box != nullptr && (*m_tree)[box->item].isGroup())
        toggle(box->item);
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
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoomBy(kZoomStep); break;
    case Qt::Key_Minus: zoomBy(1 / kZoomStep); break;
    case Qt::Key_F: fit(); break;
    case Qt::Key_Left: panBy({kPanStep, 0}); break;
    case Qt::Key_Right: panBy({-kPanStep, 0}); break;
    case Qt::Key_Up: panBy({0, kPanStep}); break;
    case Qt::Key_Down: panBy({0, -kPanStep}); break;
    case Qt::Key_PageUp: panBy({0, height() - kPanStep}); break;
    case Qt::Key_PageDown: panBy({0, kPanStep - height()}); break;
    case Qt::Key_Escape: m_selection.select({}, this); break;
    default: QWidget::keyPressEvent(event);
    }
}

QWidget* makeGraphPane(const QString& title, GraphView* view) {
    QLabel* note = plainLabel({}, Ink::Muted);
    QObject::connect(view, &GraphView::noteChanged, note, &QLabel::setText);
    auto* pane = new QWidget;
    auto* column = new QVBoxLayout(pane);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(paneHeader(title, note, {makeGraphControls(view)}));
    column->addWidget(view, 1);
    return pane;
}

} // namespace fxsleuth::viewers

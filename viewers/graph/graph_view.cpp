#include "viewers/graph/graph_view.h"

#include "core/support/text.h"
#include "viewers/graph/overlays.h"
#include "viewers/graph/picture_file.h"
#include "viewers/theme.h"

#include <QPainter>
#include <QResizeEvent>

namespace fxsleuth::viewers {
namespace {

/// Work that ends sooner shows no progress, which would only flicker.
constexpr std::chrono::milliseconds kPatience(400);

} // namespace

GraphView::GraphView(SelectionModel& selection, QWidget* parent, std::shared_ptr<LayoutEngine> engine)
    : QWidget(parent), m_selection(selection), m_engine(std::move(engine)), m_notice(new Notice(this)) {
    const auto goTo = [this](QPointF point) {
        m_viewport.centreOn(point);
        noteUserMoved();
    };
    m_minimap = new Minimap(this, [this]() -> const GraphMarks& { return marks(); }, goTo);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(200, 160);
    setAccessibleName("Graph");
    const auto followMarks = [this] {
        m_areMarksStale = true;
        m_minimap->forgetPicture();
        update();
    };
    connect(&selection, &SelectionModel::selectionChanged, this, &GraphView::followSelection);
    connect(&selection, &SelectionModel::blameChanged, this, followMarks);
    connect(&selection, &SelectionModel::marksChanged, this, followMarks);
    m_patience.setSingleShot(true);
    m_patience.setInterval(kPatience);
    connect(&m_patience, &QTimer::timeout, this, [this] {
        m_notice->showProgress(m_layoutJob.isRunning() ? "Laying out…" : "Exporting…",
                               [this] { cancelWork(); });
    });
}

void GraphView::setTree(std::shared_ptr<const ModuleTree> tree, TreeOptions options) {
    // Unless the user was looking at the selection, it must not pull the view away.
    bool reveals = true;
    if (options.keepsPlace && m_tree) {
        m_groupMemory.remember(*m_tree, m_openGroups);
        reveals = !m_revealed.empty() || m_revealsWhenShown || rectOf(currentItem()).intersects(rect());
        if (m_drawing) {
            m_landmarks = landmarksIn(*m_drawing, marks(), m_viewport);
            m_lastPicture = isVisible() ? grab() : QPixmap();
        }
    } else {
        m_groupMemory = {};
        m_landmarks.clear();
        m_lastPicture = {};
        m_framesItself = true;
    }
    m_drawing.reset();
    m_tree = std::move(tree);
    m_stage = std::move(options.stage);
    m_tints.clear();
    m_marks = GraphMarks(*m_tree);
    m_isSelectionStale = m_areMarksStale = true;
    m_hovered = kNoItem;
    m_revealed.clear();
    m_openGroups = m_groupMemory.recall(*m_tree);
    if (reveals)
        m_revealed = openAround(*m_tree, marks().outermostSelected(), m_openGroups);
    startLayout();
}

void GraphView::setTints(Tints tints) {
    m_tints = std::move(tints);
    if (m_tree)
        m_marks.readTints(m_tints);
    m_minimap->forgetPicture();
    update();
}

const GraphMarks& GraphView::marks() const {
    if (m_tree && std::exchange(m_isSelectionStale, false))
        m_marks.readSelection(m_selection);
    if (m_tree && std::exchange(m_areMarksStale, false))
        m_marks.readMarks(m_selection);
    return m_marks;
}

QRectF GraphView::rectOf(ItemId item) const {
    const Scene::Box* box = m_drawing ? m_drawing->scene.find(item) : nullptr;
    return box == nullptr ? QRectF() : m_viewport.toScreen(box->rect);
}

void GraphView::followSelection(const QObject* source) {
    m_isSelectionStale = true;
    m_minimap->forgetPicture();
    m_revealed.clear();
    m_revealsWhenShown = !isVisible();
    if (!m_tree || !isVisible())
        return;
    if (source != this)
        revealSelection();
    announce();
}

void GraphView::showEvent(QShowEvent*) {
    if (std::exchange(m_revealsWhenShown, false))
        followSelection(nullptr);
}

void GraphView::revealSelection() {
    const size_t openBefore = m_openGroups.size();
    m_revealed = openAround(*m_tree, marks().outermostSelected(), m_openGroups);
    if (m_openGroups.size() != openBefore)
        startLayout(m_drawing ? m_drawing->standIn(m_revealed.front())->item : kNoItem);
    else if (!m_layoutJob.isRunning())
        settleViewport();
}

void GraphView::toggle(ItemId group) {
    if (m_openGroups.erase(group) == 0)
        m_openGroups.insert(group);
    noteUserMoved();
    startLayout(group);
}

void GraphView::collapseAll() {
    if (!m_tree)
        return;
    m_openGroups.clear();
    m_revealed.clear();
    m_framesItself = true;
    startLayout();
}

void GraphView::expandLevel() {
    if (!m_drawing)
        return;
    for (const Scene::Box& box : m_drawing->scene.boxes) {
        if ((*m_tree)[box.item].isGroup())
            m_openGroups.insert(box.item);
    }
    startLayout();
}

void GraphView::startLayout(ItemId anchor) {
    m_problem.clear();
    m_notice->hide();
    m_layoutJob.start(
        [this, anchor, tree = m_tree, engine = m_engine,
         open = m_openGroups](const BackgroundJob::Context& job) {
            Scene scene = buildScene(*tree, open, measureItem, *engine, job.stop);
            return
                [this, anchor, drawing = std::make_shared<const Drawing>(tree, std::move(scene), job.stop)] {
                    showDrawing(drawing, anchor);
                };
        },
        [this](const QString& cause) { abandonLayout("Cannot lay out the graph: " + cause); });
    announce();
}

void GraphView::showDrawing(std::shared_ptr<const Drawing> drawing, ItemId anchor) {
    const QRectF before = rectOf(anchor);
    const std::vector<Landmark> known =
        m_drawing ? landmarksIn(*m_drawing, marks(), m_viewport) : std::exchange(m_landmarks, {});
    m_drawing = std::move(drawing);
    m_lastPicture = {};
    m_viewport.setBounds(m_drawing->bounds);
    if (const Scene::Box* box = m_drawing->scene.find(anchor); box != nullptr && !before.isNull()) {
        m_viewport.panBy(topOf(before) - topOf(rectOf(anchor)));
        if (!box->isOpen)
            m_viewport.bringIntoView(box->rect);
    } else {
        returnTo(known, *m_drawing, m_viewport);
    }
    settleViewport();
    announce();
}

void GraphView::abandonLayout(const QString& problem) {
    m_layoutJob.drop();
    m_problem = problem;
    m_lastPicture = {};
    const std::set<ItemId> wanted = m_openGroups;
    if (m_drawing) {
        m_revealed.clear();
        m_openGroups.clear();
        for (const Scene::Box& box : m_drawing->scene.boxes) {
            if (box.isOpen)
                m_openGroups.insert(box.item);
        }
    }
    announce();
    if (problem.isEmpty())
        return;
    m_notice->showProblem(problem, [this, wanted] {
        m_openGroups = wanted;
        startLayout();
    });
}

void GraphView::cancelWork() {
    m_exportJob.drop();
    if (m_layoutJob.isRunning())
        abandonLayout(m_drawing ? "" : "The layout was cancelled.");
    else
        announce();
}

void GraphView::exportPicture(const std::filesystem::path& path) {
    if (!m_drawing) {
        Q_EMIT exportFailed("the graph is not laid out yet; try again once it is drawn");
        return;
    }
    m_problem.clear();
    m_notice->hide();
    m_exportJob.start(
        [this, path, drawing = m_drawing, marks = marks()](const BackgroundJob::Context& job) {
            const auto paint = [&](QPainter& painter, double zoom) {
                Lettering lettering;
                painter.translate(-drawing->bounds.topLeft());
                paintScene(painter, {*drawing, marks, lettering, drawing->bounds, zoom});
            };
            writePicture(path, drawing->bounds.size(), paint, job.stop);
            return [this, path] {
                announce();
                Q_EMIT exported(QString::fromStdString(path.string()));
            };
        },
        [this](const QString& cause) {
            announce();
            Q_EMIT exportFailed(cause);
        });
    announce();
}

void GraphView::announce() {
    const bool hasSelection = !m_selection.selected().empty() || !m_selection.pick().nodes.empty();
    m_note = displayText(countOf(m_tree->graph().nodes.size(), "node"));
    if (m_layoutJob.isRunning())
        m_note += " · laying out…";
    else if (!m_problem.isEmpty())
        m_note = m_problem;
    else if (hasSelection && !marks().isOn(Mark::Selected))
        m_note = "Nothing here corresponds to the selection";
    else if (m_drawing && m_drawing->scene.usedFallback)
        m_note += " · simple layout, as Graphviz failed";

    if (!isBusy())
        m_patience.stop();
    else if (!m_patience.isActive())
        m_patience.start();
    if (!isBusy() && m_problem.isEmpty())
        m_notice->hide();
    Q_EMIT noteChanged(m_note);
    redraw();
}

void GraphView::settleViewport() {
    if (!m_drawing || m_drawing->scene.boxes.empty())
        return;
    if (m_framesItself)
        m_viewport.showStart(m_drawing->scene.boxes.front().rect.center().x());
    QRectF all;
    for (const ItemId item : m_revealed)
        all |= m_drawing->standIn(item)->rect;
    if (!all.isNull()) {
        const Scene::Box& first = *m_drawing->standIn(m_revealed.front());
        if (m_viewport.zoom() < kMinSmallTextZoom && !first.isOpen)
            m_viewport.zoomAround(rectOf(first.item).center(), Viewport::kReadableZoom / m_viewport.zoom());
        // Of items too far apart to be seen together, the first is shown.
        const QRectF room = m_viewport.visible();
        const bool fits = all.width() <= room.width() && all.height() <= room.height();
        m_framesItself &= !m_viewport.bringIntoView(fits ? all : first.rect);
    }
    redraw();
}

void GraphView::noteUserMoved() {
    m_framesItself = false;
    m_revealed.clear();
    redraw();
}

void GraphView::redraw() {
    m_minimap->follow(m_drawing, m_viewport.visible());
    update();
}

void GraphView::resizeEvent(QResizeEvent* event) {
    m_viewport.setSize(size());
    if (m_drawing && event->oldSize().isValid())
        m_viewport.panBy({(width() - event->oldSize().width()) / 2.0, 0});
    settleViewport();
    m_notice->place();
}

void GraphView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colors().canvas);
    if (!m_drawing) {
        painter.drawPixmap(0, 0, m_lastPicture);
        return;
    }
    if (m_drawing->scene.boxes.empty())
        m_lettering.draw(painter, rect(), Qt::AlignHCenter, "This graph is empty.", Face::Title,
                         colors().muted);
    const Frame frame{*m_drawing, marks(), m_lettering, m_viewport.visible(), m_viewport.zoom(), m_hovered};
    painter.save();
    painter.translate(m_viewport.offset());
    painter.scale(frame.zoom, frame.zoom);
    paintScene(painter, frame);
    painter.restore();
    paintLegends(painter, frame, rect());
    if (m_drag && m_drag->isBand && m_drag->hasMoved) {
        QColor wash = colors().accent;
        wash.setAlpha(32);
        painter.setPen(colors().accent);
        painter.setBrush(wash);
        painter.drawRect(QRectF(m_drag->start, m_drag->last).normalized().translated(0.5, 0.5));
    }
}

} // namespace fxsleuth::viewers

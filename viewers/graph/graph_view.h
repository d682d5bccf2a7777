#pragma once

#include "viewers/background_job.h"
#include "viewers/graph/navigation.h"
#include "viewers/graph/scene_painter.h"

#include <QPixmap>
#include <QTimer>
#include <QWidget>

#include <filesystem>

namespace fxsleuth::viewers {

class Minimap;
class Notice;

struct TreeOptions {
    /// It is another stage of the model that is shown: open groups and the viewport stay where they can.
    bool keepsPlace = false;
    /// Goes with each pick.
    StageLabel stage;
};

/// Which items stand out. A group is in a set if anything inside it is.
struct Emphasis {
    std::set<ItemId> selected;
    std::set<ItemId> blamed;
};

/// Any graph as nested, collapsible boxes, with pan and zoom. Mouse and keys are in graph_view_input.cpp.
class GraphView : public QWidget {
    Q_OBJECT

public:
    explicit GraphView(SelectionModel& selection, QWidget* parent = nullptr,
                       std::shared_ptr<LayoutEngine> engine = std::make_shared<LayoutEngine>());

    /// Clears the tints.
    void setTree(std::shared_ptr<const ModuleTree> tree, TreeOptions options = {});
    void setTints(Tints tints);
    const Tints& tints() const { return m_tints; }
    const ModuleTree* tree() const { return m_tree.get(); }
    /// Null until the tree has been laid out.
    const Drawing* drawing() const { return m_drawing.get(); }
    bool isBusy() const { return m_layoutJob.isRunning() || m_exportJob.isRunning(); }
    const QString& note() const { return m_note; }
    /// In the widget's coordinates; null if the item is inside a closed group.
    QRectF rectOf(ItemId item) const;
    const GraphMarks& marks() const;
    Emphasis emphasis() const { return {marks().itemsWith(Mark::Selected), marks().itemsWith(Mark::Blamed)}; }

    void zoomBy(double factor);
    void zoomIn() { zoomBy(kZoomStep); }
    void zoomOut() { zoomBy(1 / kZoomStep); }
    void fit();
    void collapseAll();
    void expandLevel();
    /// Writes the whole graph as it is drawn, in the background: as SVG if the name ends so, or else as PNG.
    void exportPicture(const std::filesystem::path& path);

Q_SIGNALS:
    /// One line about the graph, the layout or the selection.
    void noteChanged(const QString& note);
    void exported(const QString& path);
    void exportFailed(const QString& cause);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    static constexpr double kZoomStep = 1.25;

    struct Drag {
        QPointF start;
        QPointF last;
        bool isBand = false;
        bool hasMoved = false;
    };

    void followSelection(const QObject* source);
    void revealSelection();
    void toggle(ItemId group);
    /// `anchor` keeps its place on the screen.
    void startLayout(ItemId anchor = kNoItem);
    void showDrawing(std::shared_ptr<const Drawing> drawing, ItemId anchor);
    /// Goes back to what is drawn. `problem` is shown unless it is empty.
    void abandonLayout(const QString& problem);
    void cancelWork();
    void announce();

    /// Frames the graph and the revealed items, as far as the user has not taken over.
    void settleViewport();
    void noteUserMoved();
    void redraw();

    const Scene::Box* boxAt(QPointF point) const;
    void select(const std::vector<ItemId>& items, bool adds);
    /// The drawn item that the keys act on, or kNoItem.
    ItemId currentItem() const;
    void walk(Direction direction);
    void toggleCurrent();
    void panBy(QPointF distance);
    void zoomAround(QPointF point, double factor);

    SelectionModel& m_selection;
    std::shared_ptr<const ModuleTree> m_tree;
    StageLabel m_stage;
    Tints m_tints;
    // Read when they are needed, so that a burst of changes costs one pass and a hidden view none.
    mutable GraphMarks m_marks;
    mutable bool m_isSelectionStale = false;
    mutable bool m_areMarksStale = false;

    std::shared_ptr<LayoutEngine> m_engine;
    std::set<ItemId> m_openGroups;
    GroupMemory m_groupMemory;
    std::shared_ptr<const Drawing> m_drawing;
    BackgroundJob m_layoutJob;
    BackgroundJob m_exportJob;
    QTimer m_patience;
    QString m_problem;
    QString m_note;

    Viewport m_viewport;
    /// Until the user moves it, each new layout is framed afresh.
    bool m_framesItself = true;
    /// Kept in view, through layouts and changes of size, until the user moves on.
    std::vector<ItemId> m_revealed;
    bool m_revealsWhenShown = false;
    // Of the previous stage, until the next is laid out.
    std::vector<Landmark> m_landmarks;
    QPixmap m_lastPicture;

    Lettering m_lettering;
    Minimap* m_minimap = nullptr;
    Notice* m_notice;
    ItemId m_hovered = kNoItem;
    std::optional<Drag> m_drag;
    bool m_didToggleOnClick = false;
};

} // namespace fxsleuth::viewers

#pragma once

#include "viewers/background_job.h"
#include "viewers/scene_painter.h"
#include "viewers/selection_model.h"
#include "viewers/tint.h"

#include <QWidget>

#include <filesystem>

namespace fxsleuth::viewers {

struct TreeOptions {
    /// It is not the user's program, so a node with no origins has no counterpart there.
    bool isStage = false;
    /// It is another stage of the model that is shown: open groups and the viewport stay where they can.
    bool keepsPlace = false;
};

/// Any graph as nested, collapsible boxes, with pan and zoom.
class GraphView : public QWidget {
    Q_OBJECT

public:
    explicit GraphView(SelectionModel& selection, QWidget* parent = nullptr);

    /// Clears the tints.
    void setTree(std::shared_ptr<const ModuleTree> tree, TreeOptions options = {});
    void setTints(Tints tints);
    const Tints& tints() const { return m_tints; }
    const ModuleTree* tree() const { return m_tree.get(); }
    bool isBusy() const { return m_layoutJob.isRunning() || m_exportJob.isRunning(); }
    const QString& note() const { return m_note; }
    /// In the widget's coordinates; null if the item is inside a closed group.
    QRectF rectOf(ItemId item) const;
    const Emphasis& emphasis() const { return m_emphasis; }

    void zoomBy(double factor);
    void zoomIn();
    void zoomOut();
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
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void followSelection(const QObject* source);
    std::set<ItemId> itemsAndGroupsFrom(const OriginSet& origins) const;
    void select(ItemId item, bool adds);
    void toggle(ItemId group);
    /// `anchor` keeps its place on the screen.
    void startLayout(ItemId anchor = kNoItem);
    void showScene(Scene scene, ItemId anchor);
    void announce();

    void frameFirstScene();
    void revealPending();
    void zoomAround(QPointF point, double factor);
    void panBy(QPointF distance);
    QPointF toScene(QPointF point) const { return (point - m_offset) / m_zoom; }
    QString toolTipFor(ItemId id) const;

    SelectionModel& m_selection;
    std::shared_ptr<const ModuleTree> m_tree;
    std::shared_ptr<LayoutEngine> m_engine = std::make_shared<LayoutEngine>();
    BackgroundJob m_layoutJob;
    BackgroundJob m_exportJob;
    TreeOptions m_options;
    Tints m_tints;
    QString m_note;
    std::set<ItemId> m_openGroups;
    Scene m_scene;
    Emphasis m_emphasis;
    /// To be brought into view once the layout that shows them is there.
    std::vector<ItemId> m_pendingReveal;

    double m_zoom = 1;
    QPointF m_offset;
    /// Until the user moves it, each new layout is framed afresh.
    bool m_framesItself = true;
    std::optional<QPointF> m_lastDragPoint;
    bool m_isDragging = false;
    bool m_didToggleOnClick = false;
};

/// A view under a header with its note and its zoom buttons.
QWidget* makeGraphPane(const QString& title, GraphView* view);

} // namespace fxsleuth::viewers

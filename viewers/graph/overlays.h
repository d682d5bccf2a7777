#pragma once

#include "viewers/graph/box_painter.h"

#include <QPixmap>
#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;

namespace fxsleuth::viewers {

/// The whole graph in small, with its marks and the part that is in view.
class Minimap : public QWidget {
public:
    /// `goTo` gets the point of the scene that the user asks for. `marks` is called only to paint.
    Minimap(QWidget* view, std::function<const GraphMarks&()> marks, std::function<void(QPointF)> goTo);

    /// Takes its place in the view's corner, or hides if all of the drawing is in view or there is none.
    void follow(std::shared_ptr<const Drawing> drawing, const QRectF& visible);
    void forgetPicture();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent*) override {}

private:
    QTransform fromScene() const;
    void paintPicture();

    std::function<const GraphMarks&()> m_marks;
    std::function<void(QPointF)> m_goTo;
    std::shared_ptr<const Drawing> m_drawing;
    QRectF m_visible;
    QPixmap m_picture;
};

/// A line at the top of a view, about work that takes long or has failed, with one thing to do about it.
class Notice : public QWidget {
public:
    explicit Notice(QWidget* view);

    void showProgress(const QString& text, std::function<void()> cancel);
    void showProblem(const QString& text, std::function<void()> retry);
    /// Call when the view's size changes.
    void place();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void present(const QString& text, bool isProgress, std::function<void()> act);

    QLabel* m_label;
    QProgressBar* m_bar;
    QPushButton* m_button;
    std::function<void()> m_act;
};

/// In the widget's coordinates: the scale of the heat while there is any, and the groups that the middle of
/// the view is in, if their headers are out of sight.
void paintLegends(QPainter& painter, const Frame& frame, const QRectF& view);

} // namespace fxsleuth::viewers

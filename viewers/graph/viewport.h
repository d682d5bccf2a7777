#pragma once

#include <QRectF>

#include <algorithm>

namespace fxsleuth::viewers {

/// Which part of a scene a widget shows. Some of the scene always stays in view.
class Viewport {
public:
    static constexpr double kReadableZoom = 0.8;

    double zoom() const { return m_zoom; }
    QPointF offset() const { return m_offset; }
    QPointF toScene(QPointF point) const { return (point - m_offset) / m_zoom; }
    QRectF toScene(const QRectF& rect) const { return {toScene(rect.topLeft()), rect.size() / m_zoom}; }
    QRectF toScreen(const QRectF& rect) const {
        return {rect.topLeft() * m_zoom + m_offset, rect.size() * m_zoom};
    }
    QRectF visible() const { return toScene(QRectF({}, m_size)); }

    void setSize(QSizeF size) { m_size = size; }
    void setBounds(const QRectF& bounds) { m_bounds = bounds; }

    void panBy(QPointF distance) {
        const QRectF scene = toScreen(m_bounds);
        const auto limited = [](double wanted, double begin, double end, double room) {
            const double kept = std::min({kKeptInView, end - begin, room});
            return std::max(kept - end, std::min(wanted, room - kept - begin));
        };
        m_offset += QPointF(limited(distance.x(), scene.left(), scene.right(), m_size.width()),
                            limited(distance.y(), scene.top(), scene.bottom(), m_size.height()));
    }

    void centreOn(QPointF scenePoint) { panBy((visible().center() - scenePoint) * m_zoom); }

    void zoomAround(QPointF point, double factor) {
        const QPointF fixed = toScene(point);
        m_zoom = std::clamp(m_zoom * factor, std::min({m_zoom, 0.2, fittedZoom()}), kMaxZoom);
        m_offset = point - fixed * m_zoom;
        panBy({});
    }

    void fit() {
        m_zoom = fittedZoom();
        centreOn(m_bounds.center());
    }

    /// All of the scene if that can still be read, or else its top, around `x` if it is too wide.
    void showStart(double x) {
        fit();
        if (m_zoom >= kReadableZoom)
            return;
        m_zoom = std::clamp(m_size.width() / m_bounds.width(), kReadableZoom, 0.9);
        const double half = std::min(visible().width(), m_bounds.width()) / 2;
        centreOn({std::max(m_bounds.left() + half, std::min(x, m_bounds.right() - half)),
                  m_bounds.top() + std::min(visible().height(), m_bounds.height()) / 2});
    }

    /// Moves only if it has to, and says whether it did.
    bool bringIntoView(const QRectF& sceneRect) {
        // What is too long to be centred starts in view.
        const auto shift = [](double begin, double end, double least, double room) {
            if (begin >= least && end <= room)
                return 0.0;
            return end - begin > room - 2 * kMargin ? kMargin - begin : (room - begin - end) / 2;
        };
        const QRectF target = toScreen(sceneRect);
        // Once the scene's top is out of sight, a strip may cover that of the view.
        const double covered = toScreen(m_bounds).top() < -1 ? kMargin - 1 : 0;
        const QPointF distance(shift(target.left(), target.right(), 0, m_size.width()),
                               shift(target.top(), target.bottom(), covered, m_size.height()));
        panBy(distance);
        return !distance.isNull();
    }

private:
    static constexpr double kMaxZoom = 3;
    static constexpr double kKeptInView = 80;
    static constexpr double kMargin = 28;

    double fittedZoom() const {
        return std::min({1.0, m_size.width() / m_bounds.width(), m_size.height() / m_bounds.height()});
    }

    QSizeF m_size{1, 1};
    QRectF m_bounds{0, 0, 1, 1};
    double m_zoom = 1;
    QPointF m_offset;
};

} // namespace fxsleuth::viewers

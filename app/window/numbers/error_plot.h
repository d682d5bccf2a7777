#pragma once

#include "app/window/numbers/measurement.h"
#include "viewers/plot/chart.h"

namespace fxsleuth::app {

/// Each value's own and inherited error, in the program's order.
class ErrorPlot : public viewers::Chart {
public:
    explicit ErrorPlot(std::function<void(size_t row)> onPicked);

    void setMeasurement(std::shared_ptr<const Measurement> measurement);
    /// The rows are in order.
    void highlight(std::vector<size_t> rows);
    /// Empty if that error was not measured.
    std::optional<QPointF> pointOfRow(size_t row, ErrorKind kind) const;
    /// Of the row under the mouse, or else of the highlighted one.
    QString caption() const override;

protected:
    std::vector<Key> legend() const override;
    void paintData(QPainter& painter) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::optional<size_t> rowNear(QPointF point) const;
    void paintHeatScale(QPainter& painter) const;
    void paintErrors(QPainter& painter) const;
    void paintHighlight(QPainter& painter) const;

    std::function<void(size_t)> m_onPicked;
    std::shared_ptr<const Measurement> m_measurement;
    bool m_hasFault = false;
    bool m_hasNonFinite = false;
    std::vector<size_t> m_highlighted;
    std::optional<size_t> m_hovered;
    /// Of the errors, so that hovering does not draw them again.
    QPixmap m_picture;
};

} // namespace fxsleuth::app

#pragma once

#include <QPolygonF>
#include <QWidget>

#include <functional>

namespace fxsleuth::viewers {

/// "0.25", "1.5e-7", "NaN": at most that many significant digits, and no padding in the exponent.
QString formatNumber(double number, int digits = 3);

/// "2.5e-1", "1.0", "NaN": with just that many.
QString formatScientific(double number, int digits);

struct Axis {
    double low = 0;
    double high = 1;
    /// Then both ends must be above zero.
    bool isLogarithmic = false;
    /// Whether it counts things, so that ticks fall on whole numbers.
    bool isWhole = false;
    /// Of a tick. By default its number.
    std::function<QString(double)> label;

    /// From 0 at `low` to 1 at `high`. What lies beyond them sticks to the nearer end.
    double fractionOf(double value) const;
    double valueAt(double fraction) const;
    /// Round values, no more than `most` of them.
    std::vector<double> ticks(int most) const;
};

/// Axes, a grid and a legend in the theme's colours. A subclass paints the data.
class Chart : public QWidget {
public:
    enum class Symbol { Line, Dot, Ring, Cross, Triangle, Bar };

    struct Key {
        QString name;
        Symbol symbol = Symbol::Line;
        QColor color;
    };

    explicit Chart(QWidget* parent = nullptr);

    void setAxes(Axis x, Axis y);
    const Axis& xAxis() const { return m_x; }
    const Axis& yAxis() const { return m_y; }
    /// Where the data goes.
    QRectF plotRect() const;
    QPointF pointOf(double x, double y) const;
    double xAt(double pixel) const;

    QSize minimumSizeHint() const override { return {140, 70}; }

protected:
    virtual void paintData(QPainter& painter) = 0;
    /// Both go in the strip above the plot, and are asked for at each painting.
    virtual std::vector<Key> legend() const { return {}; }
    virtual QString caption() const { return {}; }

    static void paintSymbol(QPainter& painter, QPointF centre, Symbol symbol, QColor color,
                            double radius = 3);
    /// The points are pixels, from left to right. It takes as long for 100,000 as for a few in each column.
    static void paintLine(QPainter& painter, const QPolygonF& points, QColor color, double width = 1.5);

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    std::vector<double> yTicks() const;
    void fitLabels();
    void paintAxes(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;

    Axis m_x;
    Axis m_y;
    int m_labelWidth = 0;
};

} // namespace fxsleuth::viewers

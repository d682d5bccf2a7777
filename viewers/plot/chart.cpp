#include "viewers/plot/chart.h"

#include "viewers/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr int kLegendHeight = 24;
constexpr int kFootHeight = 20;
constexpr int kMargin = 12;
constexpr int kGap = 6;
constexpr int kPixelsPerRow = 20;
constexpr int kPixelsPerColumn = 64;

QString labelOf(const Axis& axis, double value) {
    return axis.label ? axis.label(value) : formatNumber(value, axis.isWhole ? 9 : 6);
}

std::vector<double> multiplesOf(double step, double low, double high, int most) {
    constexpr double kSlack = 1e-9;
    const double first = std::ceil(low / step - kSlack);
    std::vector<double> multiples;
    for (int i = 0; i < most && first + i <= high / step + kSlack; ++i)
        multiples.push_back((first + i) * step + 0.0); // The sum turns minus zero into zero.
    return multiples;
}

QString format(double number, char style, int precision) {
    if (std::isnan(number))
        return "NaN";
    return QString::number(number, style, precision)
        .remove("e+00")
        .replace("e+0", "e")
        .replace("e+", "e")
        .replace("e-0", "e-");
}

} // namespace

QString formatNumber(double number, int digits) {
    return format(number, 'g', digits);
}

QString formatScientific(double number, int digits) {
    return format(number, 'e', digits - 1);
}

double Axis::fractionOf(double value) const {
    if (!(high > low))
        return 0.5;
    if (!(value > low))
        return 0;
    // Halved, since the difference of two doubles may overflow.
    return std::min(1.0, isLogarithmic ? std::log(value / low) / std::log(high / low)
                                       : (value / 2 - low / 2) / (high / 2 - low / 2));
}

double Axis::valueAt(double fraction) const {
    return isLogarithmic ? low * std::pow(high / low, fraction) : std::lerp(low, high, fraction);
}

std::vector<double> Axis::ticks(int most) const {
    most = std::max(most, 2);
    if (!(high > low))
        return {low};
    if (isLogarithmic) {
        const double step = std::floor(std::log10(high / low) / most) + 1;
        std::vector<double> powers = multiplesOf(step, std::log10(low), std::log10(high), most);
        for (double& power : powers)
            power = std::pow(10, power);
        return powers;
    }
    const double least = std::max(high / (most - 0.5) - low / (most - 0.5), isWhole ? 1.0 : 0.0);
    const double unit = std::pow(10, std::floor(std::log10(least)));
    const double factor = least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10;
    return multiplesOf(factor * unit, low, high, most);
}

Chart::Chart(QWidget* parent) : QWidget(parent) {
    setFont(textFont(11));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Chart::setAxes(Axis x, Axis y) {
    m_x = std::move(x);
    m_y = std::move(y);
    fitLabels();
    update();
}

QRectF Chart::plotRect() const {
    return QRectF(rect()).adjusted(kMargin + m_labelWidth + kGap, kLegendHeight, -kMargin, -kFootHeight);
}

QPointF Chart::pointOf(double x, double y) const {
    const QRectF plot = plotRect();
    return {plot.left() + m_x.fractionOf(x) * plot.width(),
            plot.bottom() - m_y.fractionOf(y) * plot.height()};
}

double Chart::xAt(double pixel) const {
    const QRectF plot = plotRect();
    return m_x.valueAt(std::clamp((pixel - plot.left()) / std::max(plot.width(), 1.0), 0.0, 1.0));
}

void Chart::paintSymbol(QPainter& painter, QPointF centre, Symbol symbol, QColor color, double radius) {
    const QPointF across(radius, 0);
    const QPointF down(0, radius);
    const bool isFilled = symbol == Symbol::Dot || symbol == Symbol::Triangle || symbol == Symbol::Bar;
    painter.setPen(isFilled ? QPen(Qt::NoPen) : QPen(color, 1.5));
    painter.setBrush(isFilled ? QBrush(color) : QBrush());
    switch (symbol) {
    case Symbol::Line: painter.drawLine(centre - 2 * across, centre + 2 * across); break;
    case Symbol::Dot:
    case Symbol::Ring: painter.drawEllipse(centre, radius, radius); break;
    case Symbol::Cross:
        painter.drawLine(centre - across - down, centre + across + down);
        painter.drawLine(centre - across + down, centre + across - down);
        break;
    case Symbol::Triangle:
        painter.drawPolygon(
            QPolygonF{centre - 1.5 * down, centre + 1.5 * across + down, centre - 1.5 * across + down});
        break;
    case Symbol::Bar:
        painter.drawRect(QRectF(centre - 1.5 * (across + down), centre + 1.5 * (across + down)));
        break;
    }
}

void Chart::paintLine(QPainter& painter, const QPolygonF& points, QColor color, double width) {
    // Segments, since stroking one long jagged path takes quadratic time.
    painter.setPen(QPen(color, width, Qt::SolidLine, Qt::RoundCap));
    for (auto first = points.begin(); first != points.end();) {
        const auto end =
            std::find_if(first + 1, points.end(), [&](QPointF point) { return point.x() >= first->x() + 1; });
        const auto [top, bottom] = std::ranges::minmax_element(first, end, {}, &QPointF::y);
        if (top->y() != bottom->y())
            painter.drawLine(*top, *bottom);
        if (end != points.end())
            painter.drawLine(*(end - 1), *end);
        first = end;
    }
}

void Chart::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colors().paper);
    paintAxes(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    paintLegend(painter);
    paintData(painter);
}

void Chart::resizeEvent(QResizeEvent*) {
    fitLabels();
}

std::vector<double> Chart::yTicks() const {
    return m_y.ticks((height() - kLegendHeight - kFootHeight) / kPixelsPerRow + 1);
}

void Chart::fitLabels() {
    m_labelWidth = 0;
    for (const double tick : yTicks())
        m_labelWidth = std::max(m_labelWidth, fontMetrics().horizontalAdvance(labelOf(m_y, tick)));
}

void Chart::paintAxes(QPainter& painter) const {
    const QRect plot = plotRect().toRect();
    const int base = plot.bottom() + 1;
    for (const double tick : yTicks()) {
        const int y = qRound(pointOf(0, tick).y());
        painter.setPen(blend(colors().paper, colors().border, 0.5));
        painter.drawLine(plot.left(), y, plot.right(), y);
        painter.setPen(colors().muted);
        painter.drawText(QRect(0, y - kPixelsPerRow / 2, plot.left() - kGap, kPixelsPerRow),
                         Qt::AlignRight | Qt::AlignVCenter, labelOf(m_y, tick));
    }
    painter.setPen(colors().faint);
    painter.drawLine(plot.left(), base, plot.right(), base);
    int free = 0;
    for (const double tick : m_x.ticks(plot.width() / kPixelsPerColumn + 1)) {
        const int x = qRound(pointOf(tick, 0).x());
        painter.setPen(colors().faint);
        painter.drawLine(x, base, x, base + 3);
        const QString label = labelOf(m_x, tick);
        const int length = fontMetrics().horizontalAdvance(label);
        const int left = std::min(x - length / 2, width() - length - 2);
        if (left < free)
            continue;
        painter.setPen(colors().muted);
        painter.drawText(left, base + 4 + fontMetrics().ascent(), label);
        free = left + length + kGap;
    }
}

void Chart::paintLegend(QPainter& painter) const {
    constexpr int kSymbolWidth = 16;
    QRect rest(kMargin, 0, width() - 2 * kMargin, kLegendHeight - 2);
    for (const auto& [name, symbol, color] : legend()) {
        const int length = kSymbolWidth + fontMetrics().horizontalAdvance(name);
        if (length > rest.width())
            return;
        paintSymbol(painter, QPointF(rest.left() + kGap, rest.height() / 2.0), symbol, color);
        painter.setPen(colors().muted);
        painter.drawText(rest.adjusted(kSymbolWidth, 0, 0, 0), Qt::AlignVCenter, name);
        rest.setLeft(rest.left() + length + kMargin);
    }
    painter.setPen(colors().text);
    painter.drawText(rest, Qt::AlignRight | Qt::AlignVCenter,
                     fontMetrics().elidedText(caption(), Qt::ElideRight, rest.width()));
}

} // namespace fxsleuth::viewers

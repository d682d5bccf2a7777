#include "app/window/numbers/error_plot.h"

#include "minifier/numerics/diagnosis_text.h"
#include "viewers/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <cmath>
#include <unordered_set>

namespace fxsleuth::app {
namespace {

using viewers::colors;

/// Below the rounding of float32.
constexpr double kFloor = 1e-8;
constexpr double kMostCeiling = 1e4;
constexpr double kReach = 8;

} // namespace

ErrorPlot::ErrorPlot(std::function<void(size_t)> onPicked) : m_onPicked(std::move(onPicked)) {
    setObjectName("errorPlot");
    setAccessibleName("Relative error along the model");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    viewers::onThemeChange(this, [this] { m_picture = {}; });
}

void ErrorPlot::setMeasurement(std::shared_ptr<const Measurement> measurement) {
    m_measurement = std::move(measurement);
    m_highlighted.clear();
    m_hovered.reset();
    m_picture = {};
    if (!m_measurement)
        return;
    const auto& rows = m_measurement->rows();
    m_hasFault = std::ranges::any_of(rows, minifier::isFaulty);
    m_hasNonFinite = std::ranges::any_of(rows, hasNonFinite);
    double ceiling = 1;
    for (const minifier::NodeError& row : rows) {
        for (const ErrorKind kind : {ErrorKind::Own, ErrorKind::Inherited}) {
            const double error = relativeError(row, kind).value_or(0);
            while (std::isfinite(error) && error > ceiling && ceiling < kMostCeiling)
                ceiling *= 100;
        }
    }
    const auto label = [](double tick) {
        return (tick < 2 * kFloor ? "≤" : "") + viewers::formatScientific(tick, 1);
    };
    // Rows count from 1 here, as in the table.
    const double margin = 0.5 + rows.size() / 100.0;
    setAxes({.low = 1 - margin, .high = rows.size() + margin, .isWhole = true},
            {.low = kFloor, .high = ceiling, .isLogarithmic = true, .label = label});
}

void ErrorPlot::highlight(std::vector<size_t> rows) {
    m_highlighted = std::move(rows);
    update();
}

std::optional<QPointF> ErrorPlot::pointOfRow(size_t row, ErrorKind kind) const {
    const std::optional<double> error = relativeError(m_measurement->rows()[row], kind);
    if (!error)
        return std::nullopt;
    return pointOf(row + 1.0, std::isfinite(*error) ? *error : yAxis().high);
}

QString ErrorPlot::caption() const {
    if (!m_hovered && m_highlighted.size() != 1)
        return "Relative error along the model";
    const minifier::NodeError& row = m_measurement->rows()[m_hovered ? *m_hovered : m_highlighted.front()];
    const auto label = [&](ErrorKind kind) {
        return heatOf(row, kind, 2).value_or(viewers::Heat{0, "–"}).label;
    };
    return QString("%1: own %2, inherited %3")
        .arg(viewers::displayText(row.value), label(ErrorKind::Own), label(ErrorKind::Inherited));
}

std::vector<viewers::Chart::Key> ErrorPlot::legend() const {
    std::vector<Key> keys{{"Own", Symbol::Dot, colors().text}, {"Inherited", Symbol::Line, colors().accent}};
    if (m_hasFault)
        keys.push_back({"Wrong", Symbol::Triangle, colors().failure});
    if (m_hasNonFinite)
        keys.push_back({"NaN, inf", Symbol::Cross, colors().warning});
    return keys;
}

void ErrorPlot::paintData(QPainter& painter) {
    if (!m_measurement)
        return;
    const qreal ratio = devicePixelRatioF();
    if (m_picture.size() != size() * ratio || m_picture.devicePixelRatio() != ratio) {
        m_picture = QPixmap(size() * ratio);
        m_picture.setDevicePixelRatio(ratio);
        m_picture.fill(Qt::transparent);
        QPainter picture(&m_picture);
        paintHeatScale(picture);
        picture.setRenderHint(QPainter::Antialiasing);
        paintErrors(picture);
    }
    paintHighlight(painter);
    painter.drawPixmap(0, 0, m_picture);
    if (!m_hovered)
        return;
    for (const ErrorKind kind : {ErrorKind::Own, ErrorKind::Inherited}) {
        if (const auto point = pointOfRow(*m_hovered, kind))
            paintSymbol(painter, *point, Symbol::Ring,
                        kind == ErrorKind::Own ? colors().text : colors().accent, 5);
    }
}

/// Along the axis, which so becomes the legend of the heat map.
void ErrorPlot::paintHeatScale(QPainter& painter) const {
    const QRect plot = plotRect().toRect();
    for (int y = 0; y < plot.height(); ++y)
        painter.fillRect(plot.left() - 4, plot.bottom() - y, 5, 1,
                         viewers::heatColor(heatLevel(yAxis().valueAt(double(y) / plot.height()))));
}

void ErrorPlot::paintErrors(QPainter& painter) const {
    const auto& rows = m_measurement->rows();
    QPolygonF line;
    bool hasRisen = false;
    for (size_t row = 0; row < rows.size(); ++row) {
        const std::optional<double> error = relativeError(rows[row], ErrorKind::Inherited);
        // Exact side branches, such as a mask's, would cut the trend into spikes.
        if (!error || (hasRisen && *error == 0))
            continue;
        hasRisen = *error != 0;
        line += *pointOfRow(row, ErrorKind::Inherited);
    }
    paintLine(painter, line, colors().accent);
    const auto paintEach = [&](Symbol symbol, QColor color, double radius, const auto& pointFor) {
        // Thousands of rows share few places.
        std::unordered_set<int> taken;
        for (size_t row = 0; row < rows.size(); ++row) {
            const std::optional<QPointF> point = pointFor(row);
            if (point && taken.insert(int(point->y() / radius) * width() + int(point->x() / radius)).second)
                paintSymbol(painter, *point, symbol, color, radius);
        }
    };
    paintEach(Symbol::Dot, colors().text, std::clamp(plotRect().width() / rows.size() / 3, 1.2, 2.5),
              [&](size_t row) { return pointOfRow(row, ErrorKind::Own); });
    paintEach(Symbol::Cross, colors().warning, 3, [&](size_t row) {
        return hasNonFinite(rows[row]) ? std::optional(pointOf(row + 1.0, yAxis().high)) : std::nullopt;
    });
    paintEach(Symbol::Triangle, colors().failure, 3.5, [&](size_t row) {
        return minifier::isFaulty(rows[row])
                   ? pointOfRow(row, rows[row].own ? ErrorKind::Own : ErrorKind::Inherited)
                   : std::nullopt;
    });
}

void ErrorPlot::paintHighlight(QPainter& painter) const {
    QColor wash = colors().accent;
    wash.setAlphaF(0.18F);
    const QRect plot = plotRect().toRect();
    int painted = 0;
    for (const size_t row : m_highlighted) {
        const int left =
            std::max(painted, qRound(std::min(pointOf(row + 0.5, 0).x(), pointOf(row + 1.0, 0).x() - 2)));
        const int right = qRound(std::max(pointOf(row + 1.5, 0).x(), pointOf(row + 1.0, 0).x() + 2));
        if (right > left)
            painter.fillRect(left, plot.top(), right - left, plot.height(), wash);
        painted = right;
    }
}

/// Where rows are crowded, the height tells them apart, so that a spike can be hit.
std::optional<size_t> ErrorPlot::rowNear(QPointF point) const {
    if (!m_measurement || !plotRect().adjusted(-kReach, -kReach, kReach, kReach).contains(point))
        return std::nullopt;
    const auto rowAt = [&](double x) {
        return static_cast<size_t>(std::clamp<double>(std::round(xAt(x)), 1, m_measurement->rows().size())) -
               1;
    };
    size_t nearest = rowAt(point.x());
    double least = kReach;
    for (size_t row = rowAt(point.x() - kReach), last = rowAt(point.x() + kReach); row <= last; ++row) {
        for (const ErrorKind kind : {ErrorKind::Own, ErrorKind::Inherited}) {
            if (const auto other = pointOfRow(row, kind); other && QLineF(point, *other).length() < least) {
                least = QLineF(point, *other).length();
                nearest = row;
            }
        }
    }
    return nearest;
}

void ErrorPlot::mouseMoveEvent(QMouseEvent* event) {
    if (const auto row = rowNear(event->position()); std::exchange(m_hovered, row) != row)
        update();
}

void ErrorPlot::mousePressEvent(QMouseEvent* event) {
    if (const auto row = rowNear(event->position()); row && event->button() == Qt::LeftButton)
        m_onPicked(*row);
}

void ErrorPlot::leaveEvent(QEvent*) {
    m_hovered.reset();
    update();
}

void ErrorPlot::keyPressEvent(QKeyEvent* event) {
    const bool isForward = event->key() == Qt::Key_Right;
    if (!m_measurement || (!isForward && event->key() != Qt::Key_Left)) {
        Chart::keyPressEvent(event);
        return;
    }
    m_hovered.reset();
    if (m_highlighted.empty())
        m_onPicked(0);
    else if (isForward && m_highlighted.back() + 1 < m_measurement->rows().size())
        m_onPicked(m_highlighted.back() + 1);
    else if (!isForward && m_highlighted.front() > 0)
        m_onPicked(m_highlighted.front() - 1);
}

} // namespace fxsleuth::app

#include "app/window/numbers/summary_views.h"

#include "app/window/numbers/panel_parts.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>

#include <cmath>
#include <numeric>

namespace fxsleuth::app {
namespace {

using viewers::colors;
using viewers::formatNumber;

/// Above it counts are on a logarithmic axis, so that outliers show beside a spike of zeros.
constexpr int64_t kMostLinearCount = 100;

constexpr std::array kFigures{"Min", "Max", "Mean", "Deviation", "Zeros", "NaN, inf"};

QStringList figuresOf(const ValueStatistics& side) {
    QStringList figures;
    for (const double figure : {side.min, side.max, side.mean, side.deviation})
        figures += std::isnan(figure) ? "–" : formatNumber(figure, 6);
    figures += QString::number(side.zeros);
    if (const double percent = side.zeros == 0 ? 0 : 100.0 * side.zeros / side.count; percent >= 1)
        figures.back() += QString(" (%1%)").arg(std::floor(percent));
    return figures << QString("%1, %2").arg(side.nans).arg(side.infinities);
}

QColor barColor() {
    return viewers::blend(colors().paper, colors().faint, 0.65);
}

} // namespace

QString describeError(const TensorPair& values, const TensorSummary& summary) {
    if (!values.converted)
        return {};
    if (!summary.error) {
        const auto typeOf = [](const Tensor& tensor) {
            return viewers::displayText(std::string(infoOf(tensor.dtype()).shortName) +
                                        formatShape(tensor.shape()));
        };
        return "The converter gives " + typeOf(*values.converted) + " in place of " +
               typeOf(values.reference) + ".";
    }
    const ErrorStatistics& error = *summary.error;
    if (!summary.worst)
        return "The converter's values equal the reference's.";
    QStringList parts;
    if (error.nans != error.expectedNans || error.infinities != error.expectedInfinities ||
        error.largestAbsolute == 0)
        parts += "NaN or infinity on one side only";
    if (error.largestAbsolute > 0) {
        parts += {"Largest error " + viewers::formatScientific(error.largestAbsolute, 2),
                  "relative " + viewers::formatScientific(std::sqrt(error.noiseRatio), 2),
                  QString("SQNR %1 dB").arg(error.sqnr(), 0, 'f', 1),
                  QString("cosine %1").arg(error.cosine, 0, 'f', 6)};
    }
    return parts.join("  ·  ");
}

StatisticsTable::StatisticsTable() : QTableWidget(kFigures.size(), 2) {
    setObjectName("tensorStatistics");
    setAccessibleName("Statistics");
    makeCompact(*this);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(17);
    verticalHeader()->setDefaultSectionSize(17);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setSectionResizeMode(0, QHeaderView::Fixed);
    horizontalHeader()->resizeSection(0, 76);
    horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
}

void StatisticsTable::setSummary(const TensorSummary* summary, const QString& firstSide) {
    clearContents();
    setColumnCount(summary != nullptr && summary->converted ? 3 : 2);
    setHorizontalHeaderLabels({"", firstSide, "Converted"});
    for (int row = 0; row < rowCount(); ++row)
        setItem(row, 0, new QTableWidgetItem(QString("  ") + kFigures.at(row)));
    for (int column = 1; summary != nullptr && column < columnCount(); ++column) {
        const QStringList figures = figuresOf(column == 1 ? summary->reference : *summary->converted);
        for (int row = 0; row < rowCount(); ++row) {
            auto* item = new QTableWidgetItem(figures[row]);
            item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
            item->setToolTip(figures[row]);
            setItem(row, column, item);
        }
    }
}

Histogram::Histogram() {
    setObjectName("histogram");
    setAccessibleName("Histogram");
    setMouseTracking(true);
}

void Histogram::setSummary(std::shared_ptr<const TensorSummary> summary, const QString& firstSide) {
    m_summary = std::move(summary);
    m_firstSide = firstSide;
    m_hovered.reset();
    if (binCount() == 0) {
        const viewers::Axis blank{.label = [](double) { return QString(); }};
        setAxes(blank, blank);
        return;
    }
    int64_t peak = std::ranges::max(m_summary->reference.histogram);
    if (m_summary->converted)
        peak = std::max(peak, std::ranges::max(m_summary->converted->histogram));
    const bool isLogarithmic = peak > kMostLinearCount;
    setAxes({.low = m_summary->low, .high = m_summary->high, .isWhole = edgeOf(1) - edgeOf(0) == 1},
            {.low = isLogarithmic ? 0.5 : 0,
             .high = double(peak),
             .isLogarithmic = isLogarithmic,
             .isWhole = true,
             .label = [](double count) { return formatNumber(count, 4); }});
}

double Histogram::edgeOf(size_t bin) const {
    return std::lerp(m_summary->low, m_summary->high, double(bin) / binCount());
}

QString Histogram::caption() const {
    if (!m_summary)
        return {};
    const ValueStatistics& reference = m_summary->reference;
    if (m_hovered) {
        return QString("%1 to %2: %3")
                   .arg(formatNumber(edgeOf(*m_hovered)), formatNumber(edgeOf(*m_hovered + 1)))
                   .arg(reference.histogram[*m_hovered]) +
               (m_summary->converted
                    ? QString(", converted %1").arg(m_summary->converted->histogram[*m_hovered])
                    : "");
    }
    const auto leftOut = [](const ValueStatistics& side) {
        return side.count - std::reduce(side.histogram.begin(), side.histogram.end());
    };
    if (const int64_t missing =
            std::max(leftOut(reference), m_summary->converted ? leftOut(*m_summary->converted) : 0))
        return QString("%1 huge or NaN left out").arg(missing);
    return reference.count == 0 ? "No elements" : "";
}

std::vector<viewers::Chart::Key> Histogram::legend() const {
    // The caption of a bin needs the room.
    if (binCount() == 0 || m_hovered)
        return {};
    std::vector<Key> keys{{m_firstSide, Symbol::Bar, barColor()}};
    if (m_summary->converted)
        keys.push_back({"Converted", Symbol::Line, colors().accent});
    return keys;
}

void Histogram::paintData(QPainter& painter) {
    const QRectF plot = plotRect();
    const auto pixelOf = [&](size_t bin) {
        return std::round(plot.left() + plot.width() * bin / binCount());
    };
    QPolygonF outline;
    for (size_t bin = 0; bin < binCount(); ++bin) {
        const double top = pointOf(0, m_summary->reference.histogram[bin]).y();
        painter.fillRect(QRectF(QPointF(pixelOf(bin), top), QPointF(pixelOf(bin + 1), plot.bottom())),
                         bin == m_hovered ? colors().muted : barColor());
        if (m_summary->converted) {
            const double y = pointOf(0, m_summary->converted->histogram[bin]).y();
            outline << QPointF(pixelOf(bin), y) << QPointF(pixelOf(bin + 1), y);
        }
    }
    paintLine(painter, outline, colors().accent);
}

void Histogram::mouseMoveEvent(QMouseEvent* event) {
    const QRectF plot = plotRect();
    m_hovered.reset();
    if (binCount() > 0 && plot.contains(event->position()))
        m_hovered = std::min<size_t>((event->position().x() - plot.left()) / plot.width() * binCount(),
                                     binCount() - 1);
    update();
}

void Histogram::leaveEvent(QEvent*) {
    m_hovered.reset();
    update();
}

} // namespace fxsleuth::app

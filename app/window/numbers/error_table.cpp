#include "app/window/numbers/error_table.h"

#include "app/window/numbers/panel_parts.h"
#include "minifier/numerics/diagnosis_text.h"
#include "viewers/plot/chart.h"

#include <QHeaderView>
#include <QScopedValueRollback>

#include <cmath>
#include <numeric>

namespace fxsleuth::app {
namespace {

using minifier::NodeError;
using viewers::displayText;

constexpr double kFaintestShade = 0.01;

struct Heading {
    const char* title;
    int width;
    bool isText;
    const char* meaning;
};

constexpr std::array<Heading, ErrorTable::Columns> kHeadings{{
    {"#", 40, false, "Its place among the measured values"},
    {"Value", 136, true, "A node's result"},
    {"Operator", 108, true, "The node's operator"},
    {"Own", 62, false, "Relative error against the reference's operator on the converter's own operands"},
    {"Inherited", 74, false, "Relative error against the reference's run of the whole model"},
    {"Verdict", 76, false, "Whether its own error is within tolerance, or else what excuses it"},
    {"NaN, inf", 68, false, "How many of the converter's elements are NaN or infinite"},
    {"Largest", 66, false, "The largest inherited error of an element"},
    {"SQNR", 54, false, "Signal over inherited noise, in decibels"},
    {"Cosine", 72, false, "Of the angle between the converter's value and the reference's"},
}};

bool isError(int column) {
    return column == ErrorTable::Own || column == ErrorTable::Inherited;
}

ErrorKind kindOf(int column) {
    return column == ErrorTable::Own ? ErrorKind::Own : ErrorKind::Inherited;
}

std::optional<double> figureOf(const NodeError& node, int column) {
    if (isError(column))
        return relativeError(node, kindOf(column));
    if (column == ErrorTable::Judgement)
        return minifier::isFaulty(node) ? 2 : node.comparison.excuse != Excuse::None ? 1 : 0;
    if (!node.inherited)
        return std::nullopt;
    switch (column) {
    case ErrorTable::NonFinite: return node.inherited->nans + node.inherited->infinities;
    case ErrorTable::Largest: return node.inherited->largestAbsolute;
    case ErrorTable::Sqnr: return node.inherited->sqnr();
    case ErrorTable::Cosine: return node.inherited->cosine;
    default: return std::nullopt;
    }
}

QString textOf(const NodeError& node, int column) {
    const std::optional<double> figure = figureOf(node, column);
    if (column == ErrorTable::Value || column == ErrorTable::Operator)
        return displayText(column == ErrorTable::Value ? node.value : shortOperatorName(node.op));
    if (!figure)
        return "–";
    switch (column) {
    case ErrorTable::Judgement: return displayText(minifier::verdictOn(node));
    case ErrorTable::NonFinite: return QString::number(*figure, 'f', 0);
    case ErrorTable::Largest: return *figure == 0 ? "0" : viewers::formatScientific(*figure, 2);
    case ErrorTable::Sqnr: return QString::number(*figure, 'f', 1);
    case ErrorTable::Cosine: return QString::number(*figure, 'f', 6);
    default: return heatOf(node, kindOf(column), 2)->label;
    }
}

QString toolTipOf(const NodeError& node) {
    QString text =
        displayText(node.value + " = " + node.op) + '\n' + displayText(node.comparison.description);
    if (hasNonFinite(node))
        text += QString("\n%1 NaN and %2 infinite; the reference has %3 and %4")
                    .arg(node.inherited->nans)
                    .arg(node.inherited->infinities)
                    .arg(node.inherited->expectedNans)
                    .arg(node.inherited->expectedInfinities);
    for (const std::string& covered : node.covers)
        text += (&covered == &node.covers.front() ? "\nIncludes the error of " : ", ") + displayText(covered);
    return viewers::plainToolTip(text);
}

} // namespace

class ErrorTable::Rows : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : order.size(); }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : Columns; }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal)
            return {};
        switch (role) {
        case Qt::DisplayRole: return kHeadings.at(section).title;
        case Qt::ToolTipRole: return kHeadings.at(section).meaning;
        case Qt::TextAlignmentRole:
            return int(Qt::AlignVCenter | (kHeadings.at(section).isText ? Qt::AlignLeft : Qt::AlignRight));
        default: return {};
        }
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const size_t row = order.at(index.row());
        const NodeError& node = measurement->rows()[row];
        const int column = index.column();
        switch (role) {
        case Qt::DisplayRole: return column == Order ? QString::number(row + 1) : textOf(node, column);
        case Qt::ToolTipRole: return toolTipOf(node);
        case Qt::TextAlignmentRole: return headerData(column, Qt::Horizontal, role);
        case Qt::BackgroundRole:
            if (const auto heat = isError(column) ? heatOf(node, kindOf(column)) : std::nullopt;
                heat && heat->level > kFaintestShade)
                return viewers::blend(viewers::colors().paper, viewers::heatColor(heat->level), 0.35);
            return isHighlighted(row) ? viewers::colors().accentWash : QVariant();
        case Qt::ForegroundRole:
            if ((column == Judgement || column == Value) && minifier::isFaulty(node))
                return viewers::colors().failure;
            return column == Value || isError(column) ? viewers::colors().text : viewers::colors().muted;
        default: return {};
        }
    }

    void sort(int column, Qt::SortOrder direction) override {
        beginResetModel();
        order.resize(measurement ? measurement->rows().size() : 0);
        std::iota(order.begin(), order.end(), 0);
        std::vector<std::pair<double, std::string_view>> keys;
        for (const size_t row : order) {
            const NodeError& node = measurement->rows()[row];
            const double figure = column == Order ? row : figureOf(node, column).value_or(-INFINITY);
            keys.emplace_back(std::isnan(figure) ? INFINITY : figure, column == Value ? node.value
                                                                      : column == Operator
                                                                          ? shortOperatorName(node.op)
                                                                          : std::string_view());
        }
        std::ranges::stable_sort(order, [&](size_t a, size_t b) {
            return direction == Qt::AscendingOrder ? keys[a] < keys[b] : keys[b] < keys[a];
        });
        endResetModel();
    }

    bool isHighlighted(size_t row) const { return std::ranges::binary_search(highlighted, row); }

    std::shared_ptr<const Measurement> measurement;
    std::vector<size_t> order;
    /// Painted and not selected, since Qt's selections take quadratic time in their ranges.
    std::vector<size_t> highlighted;
};

ErrorTable::ErrorTable(std::function<void(size_t)> onPicked)
    : m_onPicked(std::move(onPicked)), m_rows(new Rows(this)) {
    setObjectName("errorTable");
    setAccessibleName("Error of each value");
    setModel(m_rows);
    makeCompact(*this);
    setSelectionBehavior(SelectRows);
    verticalHeader()->hide();
    QHeaderView* header = horizontalHeader();
    for (int column = 0; column < Columns; ++column)
        header->resizeSection(column, kHeadings.at(column).width);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(Order, Qt::AscendingOrder);
    disconnect(header, &QHeaderView::sectionPressed, this, nullptr);
    // The first click on a heading brings the worst to the top.
    connect(header, &QHeaderView::sectionClicked, this,
            [this, header, last = int(Order)](int column) mutable {
                if (std::exchange(last, column) != column && column >= Own && column <= Largest)
                    header->setSortIndicator(column, Qt::DescendingOrder);
                m_rows->sort(column, header->sortIndicatorOrder());
                selectHighlighted();
                scrollToTop();
            });
}

void ErrorTable::setMeasurement(std::shared_ptr<const Measurement> measurement) {
    m_rows->measurement = std::move(measurement);
    m_rows->highlighted.clear();
    m_rows->sort(horizontalHeader()->sortIndicatorSection(), horizontalHeader()->sortIndicatorOrder());
}

void ErrorTable::highlight(std::vector<size_t> rows) {
    m_rows->highlighted = std::move(rows);
    viewport()->update();
    if (!m_isFollowing)
        selectHighlighted();
}

void ErrorTable::selectHighlighted() {
    const QScopedValueRollback following(m_isFollowing, true);
    const auto first = std::ranges::find_if(m_rows->order, std::bind_front(&Rows::isHighlighted, m_rows));
    if (first == m_rows->order.end()) {
        selectionModel()->clear();
        return;
    }
    const QModelIndex index = m_rows->index(first - m_rows->order.begin(), std::max(columnAt(0), 0));
    const bool wasInView = viewport()->rect().contains(visualRect(index).center());
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    if (!wasInView)
        scrollTo(index, PositionAtCenter);
}

void ErrorTable::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTableView::selectionChanged(selected, deselected);
    if (m_isFollowing || selected.isEmpty())
        return;
    const QScopedValueRollback following(m_isFollowing, true);
    m_onPicked(m_rows->order.at(selected.front().top()));
}

} // namespace fxsleuth::app

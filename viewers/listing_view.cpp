#include "viewers/listing_view.h"

#include "core/support/text.h"
#include "viewers/listing.h"
#include "viewers/theme.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

#include <numeric>

namespace fxsleuth::viewers {
namespace {

constexpr int kFontSize = 12;
constexpr int kRowHeight = 20;
constexpr int kGap = 10;
constexpr size_t kMaxShownLength = 4000;

QColor colorOf(Token::Kind kind) {
    switch (kind) {
    case Token::Kind::Value: return colors().text;
    case Token::Kind::Type: return colors().type;
    case Token::Kind::Operator:
    case Token::Kind::Keyword: return colors().op;
    case Token::Kind::Literal: return colors().warning;
    case Token::Kind::Plain: break;
    }
    return colors().muted;
}

int characterWidth() {
    return qCeil(QFontMetricsF(codeFont(kFontSize)).horizontalAdvance('0'));
}

/// The first of `rows` that shows an operator, if any does. A delegate gives way to the first operator in its
/// body, if its weights push that out of view.
std::optional<int> firstOperator(const std::vector<Line>& lines, const std::vector<int>& rows,
                                 int rowsInView) {
    const auto first = std::ranges::find_if(rows, [&](int row) { return !lines[row].node.empty(); });
    if (first == rows.end())
        return std::nullopt;
    const auto inner = std::find_if(first, rows.end(), [&](int row) {
        return lines[row].node == lines[*first].node && lines[row].text.starts_with("    ");
    });
    return inner != rows.end() && *inner - *first > rowsInView / 2 ? *inner : *first;
}

} // namespace

ListingView::ListingView(SelectionModel& selection, QWidget* parent)
    : QAbstractScrollArea(parent), m_selection(selection) {
    setFrameShape(QFrame::NoFrame);
    setAccessibleName("IR");
    horizontalScrollBar()->setSingleStep(kRowHeight);
    connect(&selection, &SelectionModel::selectionChanged, this, &ListingView::followSelection);
    connect(&selection, &SelectionModel::blameChanged, this, [this] { viewport()->update(); });
}

void ListingView::setLines(std::vector<Line> lines) {
    m_lines = std::move(lines);
    m_longestLine = 0;
    for (const Line& line : m_lines)
        m_longestLine = std::max(m_longestLine, std::min(line.text.size(), kMaxShownLength));
    updateScrollBars();
    // Hundreds of weights can come before the first operator.
    std::vector<int> rows(m_lines.size());
    std::iota(rows.begin(), rows.end(), 0);
    verticalScrollBar()->setValue(firstOperator(m_lines, rows, rowsInView()).value_or(0) - 1);
    followSelection(nullptr);
}

QRect ListingView::rectOf(int row) const {
    return {0, (row - verticalScrollBar()->value()) * kRowHeight, viewport()->width(), kRowHeight};
}

int ListingView::rowsInView() const {
    return std::max(1, viewport()->height() / kRowHeight);
}

int ListingView::gutterWidth() const {
    return static_cast<int>(QString::number(rowCount()).size()) * characterWidth() + 2 * kGap;
}

void ListingView::updateScrollBars() {
    verticalScrollBar()->setRange(0, std::max(0, rowCount() - rowsInView()));
    verticalScrollBar()->setPageStep(rowsInView());
    const int contentWidth = gutterWidth() + static_cast<int>(m_longestLine) * characterWidth() + kGap;
    horizontalScrollBar()->setRange(0, std::max(0, contentWidth - viewport()->width()));
    horizontalScrollBar()->setPageStep(viewport()->width());
}

void ListingView::followSelection(const QObject* source) {
    if (source != this)
        m_anchorRow = m_currentRow = -1;
    m_selectedRows.clear();
    for (int row = 0; row < rowCount(); ++row) {
        const bool isPicked =
            row >= std::min(m_anchorRow, m_currentRow) && row <= std::max(m_anchorRow, m_currentRow);
        if (isPicked || containsAny(m_selection.selected(), m_lines[row].origins))
            m_selectedRows.push_back(row);
    }
    if (source != this && !m_selectedRows.empty())
        reveal(firstOperator(m_lines, m_selectedRows, rowsInView()).value_or(m_selectedRows.front()));

    QString note = displayText(countOf(m_lines.size(), "line"));
    if (m_selection.selected().empty() && !m_selectedRows.empty())
        note = "Nothing in the model corresponds to this line";
    else if (!m_selection.selected().empty() && m_selectedRows.empty())
        note = "Nothing in this stage corresponds to the selection";
    else if (!m_selectedRows.empty())
        note = QString("%1 of %2 selected").arg(m_selectedRows.size()).arg(note);
    Q_EMIT noteChanged(note);
    viewport()->update();
}

void ListingView::pick(int row, bool extends) {
    if (m_lines.empty())
        return;
    m_currentRow = std::clamp(row, 0, rowCount() - 1);
    if (!extends || m_anchorRow < 0)
        m_anchorRow = m_currentRow;
    OriginSet origins;
    for (int each = std::min(m_anchorRow, m_currentRow); each <= std::max(m_anchorRow, m_currentRow); ++each)
        origins.insert(m_lines[each].origins.begin(), m_lines[each].origins.end());
    QScrollBar* bar = verticalScrollBar();
    bar->setValue(std::clamp(bar->value(), m_currentRow - rowsInView() + 1, m_currentRow));
    m_selection.select(std::move(origins), this);
}

void ListingView::reveal(int row) {
    const int top = verticalScrollBar()->value();
    if (row < top || row >= top + rowsInView() - 2)
        verticalScrollBar()->setValue(row - rowsInView() / 3);
}

void ListingView::copySelection() const {
    std::string text;
    for (const int row : m_selectedRows)
        text += m_lines[row].text + '\n';
    if (!text.empty())
        QGuiApplication::clipboard()->setText(QString::fromStdString(text));
}

void ListingView::paintRow(QPainter& painter, int row) const {
    const Line& line = m_lines[row];
    const QRect band = rectOf(row);
    const bool isSelected = std::ranges::binary_search(m_selectedRows, row);
    const bool isBlamed = !line.node.empty() && containsAny(m_selection.blamed(), line.origins);
    if (isSelected || isBlamed) {
        painter.fillRect(band, isBlamed ? colors().failureWash : colors().accentWash);
        painter.fillRect(0, band.top(), 3, kRowHeight, isSelected ? colors().accent : colors().failure);
    }
    const int gutter = gutterWidth();
    painter.setPen(isBlamed ? colors().failure : isSelected ? colors().accent : colors().faint);
    painter.drawText(QRect(0, band.top(), gutter - kGap, kRowHeight), Qt::AlignRight | Qt::AlignVCenter,
                     QString::number(row + 1));

    const QFontMetricsF metrics(painter.font());
    QPointF pen(gutter - horizontalScrollBar()->value(),
                band.top() + qRound((kRowHeight + metrics.ascent() - metrics.descent()) / 2));
    painter.setClipRect(band.adjusted(gutter, 0, 0, 0));
    const std::string shown =
        line.text.size() > kMaxShownLength ? line.text.substr(0, kMaxShownLength) + "…" : line.text;
    for (const Token& token : tokenize(shown)) {
        if (pen.x() > band.right())
            break;
        const QString text = QString::fromUtf8(token.text);
        painter.setPen(colorOf(token.kind));
        painter.drawText(pen, text);
        pen.rx() += metrics.horizontalAdvance(text);
    }
    painter.setClipping(false);
}

void ListingView::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), colors().paper);
    painter.setFont(codeFont(kFontSize));
    const int top = verticalScrollBar()->value();
    for (int row = top; row < std::min(rowCount(), top + rowsInView() + 1); ++row)
        paintRow(painter, row);
}

void ListingView::resizeEvent(QResizeEvent*) {
    updateScrollBars();
}

void ListingView::mousePressEvent(QMouseEvent* event) {
    const int row = verticalScrollBar()->value() + event->position().toPoint().y() / kRowHeight;
    if (row < rowCount())
        pick(row, event->modifiers().testFlag(Qt::ShiftModifier));
    else
        m_selection.select({});
}

void ListingView::keyPressEvent(QKeyEvent* event) {
    const bool extends = event->modifiers().testFlag(Qt::ShiftModifier);
    const int row = m_currentRow >= 0        ? m_currentRow
                    : m_selectedRows.empty() ? verticalScrollBar()->value()
                                             : m_selectedRows.back();
    if (event->matches(QKeySequence::Copy)) {
        copySelection();
        return;
    }
    switch (event->key()) {
    case Qt::Key_Up: pick(row - 1, extends); break;
    case Qt::Key_Down: pick(row + 1, extends); break;
    case Qt::Key_Home: pick(0, extends); break;
    case Qt::Key_End: pick(rowCount() - 1, extends); break;
    case Qt::Key_Escape: m_selection.select({}); break;
    default: QAbstractScrollArea::keyPressEvent(event);
    }
}

} // namespace fxsleuth::viewers

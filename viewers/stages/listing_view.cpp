#include "viewers/stages/listing_view.h"

#include "core/support/text.h"
#include "viewers/stages/listing_painter.h"
#include "viewers/theme.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

#include <numeric>
#include <ranges>
#include <unordered_set>

namespace fxsleuth::viewers {
namespace {

/// Shows where in the whole listing the changes, the marks and the selection are.
class MarkedScrollBar : public QScrollBar {
public:
    MarkedScrollBar(const ListingView& view, const SelectionModel& selection)
        : m_view(view), m_selection(selection) {}

protected:
    void paintEvent(QPaintEvent* event) override {
        QScrollBar::paintEvent(event);
        QPainter painter(this);
        const auto rowCount = std::ssize(m_view.lines());
        const auto mark = [&](int row, int x, const QColor& color) {
            const auto top = static_cast<int>(int64_t{row} * height() / rowCount);
            painter.fillRect(x, top, 3, static_cast<int>(height() / rowCount) + 2, color);
        };
        const ListingPainter rows(m_view.listing(), m_selection);
        for (int row = 0; row < rowCount; ++row) {
            if (const QColor color = rows.signalOf(row); color.isValid())
                mark(row, width() - 3, color);
        }
        for (const int row : m_view.selectedRows())
            mark(row, 0, colors().accent);
    }

private:
    const ListingView& m_view;
    const SelectionModel& m_selection;
};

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

/// Where the top of the view belongs in `now`, for the first operator that was in view to stay in its place.
std::optional<int> carryOver(const std::vector<Line>& old, int top, int rowsInView,
                             const std::vector<Line>& now) {
    for (int row = top; row < std::min<int64_t>(top + rowsInView, std::ssize(old)); ++row) {
        if (old[row].origins.empty())
            continue;
        const OriginSet origins(old[row].origins.begin(), old[row].origins.end());
        std::vector<int> counterparts;
        for (int other = 0; other < std::ssize(now); ++other) {
            if (containsAny(origins, now[other].origins))
                counterparts.push_back(other);
        }
        if (!counterparts.empty())
            return firstOperator(now, counterparts, rowsInView).value_or(counterparts.front()) - (row - top);
    }
    return std::nullopt;
}

} // namespace

ListingView::ListingView(SelectionModel& selection, QWidget* parent)
    : QAbstractScrollArea(parent), m_selection(selection) {
    setFrameShape(QFrame::NoFrame);
    setAccessibleName("IR");
    setVerticalScrollBar(new MarkedScrollBar(*this, selection));
    horizontalScrollBar()->setSingleStep(kRowHeight);
    connect(&selection, &SelectionModel::selectionChanged, this, &ListingView::followSelection);
    connect(&selection, &SelectionModel::blameChanged, this, &ListingView::followMarks);
    connect(&selection, &SelectionModel::marksChanged, this, &ListingView::followMarks);
    onThemeChange(this, [this] { followMarks(); });
}

void ListingView::setListing(Listing listing, bool keepsPlace) {
    // The weights at the top are in another order in each stage, so only an operator is a landmark.
    const int top = verticalScrollBar()->value();
    const auto inView = std::views::iota(top, std::max(top, std::min(rowCount(), top + rowsInView())));
    const auto landmark = std::ranges::find_if(inView, [&](int row) { return !lines()[row].node.empty(); });
    const int from = landmark != inView.end() ? *landmark : top;
    const std::optional<int> kept =
        keepsPlace ? carryOver(lines(), from, rowsInView(), listing.lines) : std::nullopt;

    m_listing = std::move(listing);
    m_widthNeeded = ListingPainter(m_listing, m_selection).widthNeeded();
    updateScrollBars();
    // Hundreds of weights can come before the first operator.
    std::vector<int> rows(lines().size());
    std::iota(rows.begin(), rows.end(), 0);
    verticalScrollBar()->setValue(kept ? *kept - (from - top)
                                       : firstOperator(lines(), rows, rowsInView()).value_or(0) - 1);
    horizontalScrollBar()->setValue(0);
    followSelection(nullptr);
}

QRect ListingView::rectOf(int row) const {
    return {0, (row - verticalScrollBar()->value()) * kRowHeight, viewport()->width(), kRowHeight};
}

int ListingView::rowsInView() const {
    return std::max(1, viewport()->height() / kRowHeight);
}

int ListingView::rowAt(QPoint point) const {
    return verticalScrollBar()->value() + point.y() / kRowHeight;
}

void ListingView::updateScrollBars() {
    verticalScrollBar()->setRange(0, std::max(0, rowCount() - rowsInView()));
    verticalScrollBar()->setPageStep(rowsInView());
    horizontalScrollBar()->setRange(0, std::max(0, m_widthNeeded - viewport()->width()));
    horizontalScrollBar()->setPageStep(viewport()->width());
}

void ListingView::followMarks() {
    viewport()->update();
    verticalScrollBar()->update();
}

void ListingView::followSelection(const QObject* source) {
    if (source != this)
        m_anchorRow = m_currentRow = -1;
    // A node of unknown origin can be linked only within its own stage.
    std::unordered_set<std::string_view> pickedNodes;
    if (const Pick& pick = m_selection.pick(); pick.graph == m_listing.graph)
        pickedNodes.insert(pick.nodes.begin(), pick.nodes.end());
    m_selectedRows.clear();
    for (int row = 0; row < rowCount(); ++row) {
        const bool isPicked =
            (row >= std::min(m_anchorRow, m_currentRow) && row <= std::max(m_anchorRow, m_currentRow)) ||
            (!m_listing.styles[row].isEarlier() && pickedNodes.contains(lines()[row].node));
        if (isPicked || containsAny(m_selection.selected(), lines()[row].origins))
            m_selectedRows.push_back(row);
    }
    if (source != this && !m_selectedRows.empty())
        reveal(firstOperator(lines(), m_selectedRows, rowsInView()).value_or(m_selectedRows.front()));
    announce();
    followMarks();
}

void ListingView::announce() {
    const auto isOfStage = [&](int row) { return !m_listing.styles[row].isEarlier(); };
    const auto selected = std::ranges::count_if(m_selectedRows, isOfStage);
    m_note = displayText(countOf(std::ranges::count_if(std::views::iota(0, rowCount()), isOfStage), "line"));
    if (m_selection.selected().empty() && !m_selectedRows.empty())
        m_note = "Nothing in the model corresponds to this line";
    else if (!m_selection.selected().empty() && m_selectedRows.empty())
        m_note = "Nothing in this stage corresponds to the selection";
    else if (selected > 0)
        m_note = QString("%1 of %2 selected").arg(selected).arg(m_note);
    Q_EMIT noteChanged(m_note);
}

void ListingView::pick(int row, bool extends) {
    if (lines().empty())
        return;
    m_currentRow = std::clamp(row, 0, rowCount() - 1);
    if (!extends || m_anchorRow < 0)
        m_anchorRow = m_currentRow;
    QScrollBar* bar = verticalScrollBar();
    bar->setValue(std::clamp(bar->value(), m_currentRow - rowsInView() + 1, m_currentRow));
    publishPick();
}

void ListingView::pickRows(int first, int last) {
    m_anchorRow = first;
    m_currentRow = last;
    reveal(first);
    publishPick();
}

void ListingView::publishPick() {
    OriginSet origins;
    Pick pick{.stage = m_listing.stage};
    for (int row = std::min(m_anchorRow, m_currentRow); row <= std::max(m_anchorRow, m_currentRow); ++row) {
        const Line& line = lines()[row];
        origins.insert(line.origins.begin(), line.origins.end());
        const bool isNew = pick.nodes.empty() || pick.nodes.back() != line.node;
        if (m_listing.graph && !m_listing.styles[row].isEarlier() && !line.node.empty() && isNew)
            pick.nodes.push_back(line.node);
    }
    if (!pick.nodes.empty())
        pick.graph = m_listing.graph;
    m_selection.select(std::move(origins), this, std::move(pick));
}

void ListingView::reveal(int row) {
    const int top = verticalScrollBar()->value();
    if (row < top || row >= top + rowsInView() - 2)
        verticalScrollBar()->setValue(row - rowsInView() / 3);
}

void ListingView::copySelection() const {
    std::string text;
    for (const int row : m_selectedRows)
        text += lines()[row].text + '\n';
    if (!text.empty())
        QGuiApplication::clipboard()->setText(QString::fromStdString(text));
}

void ListingView::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), colors().paper);
    const ListingPainter rows(m_listing, m_selection);
    const int top = verticalScrollBar()->value();
    for (int row = top; row < std::min(rowCount(), top + rowsInView() + 1); ++row) {
        rows.paint(painter, row, rectOf(row), horizontalScrollBar()->value(),
                   std::ranges::binary_search(m_selectedRows, row));
    }
}

void ListingView::resizeEvent(QResizeEvent*) {
    updateScrollBars();
}

void ListingView::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton)
        return;
    if (const int row = rowAt(event->pos()); row < rowCount())
        pick(row, event->modifiers().testFlag(Qt::ShiftModifier));
    else
        m_selection.select({});
}

void ListingView::contextMenuEvent(QContextMenuEvent* event) {
    QPoint point = event->globalPos();
    if (event->reason() == QContextMenuEvent::Keyboard) {
        if (const QRect current = rectOf(m_currentRow) & viewport()->rect(); !current.isEmpty())
            point = viewport()->mapToGlobal(current.center());
    } else if (const int row = rowAt(event->pos());
               row < rowCount() && !std::ranges::binary_search(m_selectedRows, row)) {
        pick(row, false);
    }
    Q_EMIT m_selection.menuRequested(point);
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

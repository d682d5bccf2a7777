#include "viewers/navigation/row_list.h"

#include "viewers/theme.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace fxsleuth::viewers {
namespace {

constexpr int kGap = 7;
/// Less than this would show little more than the dots.
constexpr int kMinCutWidth = 30;

QString fitted(const QString& text, const QFont& font, Qt::TextElideMode cut, int width) {
    const QString shown = QFontMetrics(font).elidedText(text, cut, width);
    return shown != text && width < kMinCutWidth ? QString() : shown;
}

class RowDelegate : public QStyledItemDelegate {
public:
    RowDelegate(const RowList::Rows& rows, QObject* parent) : QStyledItemDelegate(parent), m_rows(rows) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, colors().accentWash);
            painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())), colors().accent);
        }
        m_rows.paint(*painter, option.rect.adjusted(10, 0, -6, 0), index.row());
        painter->restore();
    }

private:
    const RowList::Rows& m_rows;
};

} // namespace

void RowPainter::left(const QString& text, QColor color, const QFont& font, Qt::TextElideMode cut) {
    const QString shown = fitted(text, font, cut, m_free.width());
    if (shown.isEmpty())
        return;
    m_painter.setFont(font);
    m_painter.setPen(color);
    m_painter.drawText(m_free, Qt::AlignVCenter | Qt::AlignLeft | Qt::TextSingleLine, shown);
    m_free.setLeft(m_free.left() + QFontMetrics(font).horizontalAdvance(shown) + kGap);
}

void RowPainter::right(const QString& text, QColor color, const QFont& font, double maxShare) {
    const QString shown = fitted(text, font, Qt::ElideRight, static_cast<int>(m_free.width() * maxShare));
    if (shown.isEmpty())
        return;
    m_painter.setFont(font);
    m_painter.setPen(color);
    m_painter.drawText(m_free, Qt::AlignVCenter | Qt::AlignRight | Qt::TextSingleLine, shown);
    m_free.setRight(m_free.right() - QFontMetrics(font).horizontalAdvance(shown) - kGap);
}

void RowPainter::badge(const QString& text, QColor fill) {
    constexpr int kHeight = 15;
    const QFont font = textFont(10, QFont::Bold);
    const int width = std::max(kHeight, QFontMetrics(font).horizontalAdvance(text) + 8);
    if (width > m_free.width())
        return;
    const QRect box(m_free.right() + 1 - width, m_free.center().y() - kHeight / 2 + 1, width, kHeight);
    m_painter.setRenderHint(QPainter::Antialiasing);
    m_painter.setPen(Qt::NoPen);
    m_painter.setBrush(fill);
    m_painter.drawRoundedRect(box, kHeight / 2.0, kHeight / 2.0);
    m_painter.setFont(font);
    m_painter.setPen(inkOn(fill));
    m_painter.drawText(box, Qt::AlignCenter, text);
    m_free.setRight(box.left() - 4);
}

class RowList::Model : public QAbstractListModel {
public:
    Model(const Rows& rows, QObject* parent) : QAbstractListModel(parent), m_rows(rows) {}

    void setCount(int count) {
        beginResetModel();
        m_count = count;
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_count; }

    QVariant data(const QModelIndex& index, int role) const override {
        if (index.isValid() && role == Qt::DisplayRole)
            return m_rows.text(index.row());
        const QString tip = index.isValid() && role == Qt::ToolTipRole ? m_rows.toolTip(index.row()) : "";
        return tip.isEmpty() ? QVariant() : plainToolTip(tip);
    }

private:
    const Rows& m_rows;
    int m_count = 0;
};

RowList::RowList(const QString& name, const QString& accessibleName, Rows rows)
    : m_rows(std::move(rows)), m_model(new Model(m_rows, this)) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setModel(m_model);
    setItemDelegate(new RowDelegate(m_rows, this));
    setSelectionMode(SingleSelection);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setMinimumHeight(2 * m_rows.height);
    horizontalHeader()->hide();
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(m_rows.height);
    verticalHeader()->setDefaultSectionSize(m_rows.height);
}

void RowList::setRowCount(int count, int width) {
    m_width = width;
    m_model->setCount(count);
    setColumnWidth(0, std::max(m_width, viewport()->width()));
    // The scroll bars would otherwise learn of the rows too late for showRow.
    updateGeometries();
}

void RowList::showRow(int row, ScrollHint hint) {
    const QModelIndex index = m_model->index(row);
    setCurrentIndex(index);
    scrollTo(index, hint);
}

void RowList::scrollTo(const QModelIndex& index, ScrollHint hint) {
    const int offset = horizontalScrollBar()->value();
    QTableView::scrollTo(index, hint);
    horizontalScrollBar()->setValue(offset);
}

void RowList::mousePressEvent(QMouseEvent* event) {
    QTableView::mousePressEvent(event);
    if (const QModelIndex index = indexAt(event->position().toPoint()); index.isValid())
        m_rows.choose(index.row());
}

void RowList::keyPressEvent(QKeyEvent* event) {
    const int before = currentRow();
    QTableView::keyPressEvent(event);
    if (currentRow() >= 0 && (currentRow() != before || event->key() == Qt::Key_Return))
        m_rows.choose(currentRow());
}

void RowList::contextMenuEvent(QContextMenuEvent* event) {
    if (m_rows.showMenu && currentRow() >= 0)
        m_rows.showMenu(event->globalPos());
}

void RowList::resizeEvent(QResizeEvent* event) {
    setColumnWidth(0, std::max(m_width, viewport()->width()));
    QTableView::resizeEvent(event);
}

} // namespace fxsleuth::viewers

#pragma once

#include <QTableView>

#include <functional>

namespace fxsleuth::viewers {

/// Paints text into a row from both ends. What no longer fits is cut short, so paint what matters first.
class RowPainter {
public:
    RowPainter(QPainter& painter, QRect area) : m_painter(painter), m_free(area) {}

    void left(const QString& text, QColor color, const QFont& font, Qt::TextElideMode cut = Qt::ElideRight);
    /// Takes at most `maxShare` of the room that is left.
    void right(const QString& text, QColor color, const QFont& font, double maxShare = 1);
    void badge(const QString& text, QColor fill);

private:
    QPainter& m_painter;
    QRect m_free;
};

/// A list of any length, whose rows are described only when they are drawn.
class RowList : public QTableView {
public:
    struct Rows {
        int height = 20;
        /// For screen readers and Ctrl+C.
        std::function<QString(int row)> text;
        /// Plain text.
        std::function<QString(int row)> toolTip;
        std::function<void(QPainter& painter, QRect area, int row)> paint;
        /// The user chose it, with the mouse or the keys.
        std::function<void(int row)> choose;
        /// The user asks for the menu of the chosen row, at a point of the screen. Optional.
        std::function<void(QPoint point)> showMenu;
    };

    RowList(const QString& name, const QString& accessibleName, Rows rows);

    /// Leaves no row current. Rows wider than the list scroll sideways.
    void setRowCount(int count, int width = 0);
    int rowCount() const { return model()->rowCount(); }
    /// -1 if there is none.
    int currentRow() const { return currentIndex().row(); }
    /// Without choosing it.
    void showRow(int row, ScrollHint hint = EnsureVisible);

    /// Modest, so that rows which appear do not make their dock grow.
    QSize sizeHint() const override { return {240, 4 * m_rows.height}; }

    /// Never sideways, which would hide the start of the rows.
    void scrollTo(const QModelIndex& index, ScrollHint hint) override;

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;

    Rows m_rows;
    Model* m_model;
    int m_width = 0;
};

} // namespace fxsleuth::viewers

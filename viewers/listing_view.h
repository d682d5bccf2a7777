#pragma once

#include "core/graph/print.h"
#include "viewers/selection_model.h"

#include <QAbstractScrollArea>

namespace fxsleuth::viewers {

/// Lines of IR, coloured and linked to the selection. Only the lines in view cost anything to show.
class ListingView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit ListingView(SelectionModel& selection, QWidget* parent = nullptr);

    void setLines(std::vector<Line> lines);
    const std::vector<Line>& lines() const { return m_lines; }
    /// The rows that correspond to the selection, in order.
    const std::vector<int>& selectedRows() const { return m_selectedRows; }
    /// In the viewport's coordinates.
    QRect rectOf(int row) const;

Q_SIGNALS:
    /// One line about the listing or the selection.
    void noteChanged(const QString& note);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int rowCount() const { return static_cast<int>(m_lines.size()); }
    int rowsInView() const;
    int gutterWidth() const;
    void updateScrollBars();
    void followSelection(const QObject* source);
    void pick(int row, bool extends);
    void reveal(int row);
    void copySelection() const;
    void paintRow(QPainter& painter, int row) const;

    SelectionModel& m_selection;
    std::vector<Line> m_lines;
    size_t m_longestLine = 0;
    std::vector<int> m_selectedRows;
    /// The ends of the range that the user picked here, or -1.
    int m_anchorRow = -1;
    int m_currentRow = -1;
};

} // namespace fxsleuth::viewers

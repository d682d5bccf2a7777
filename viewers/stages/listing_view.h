#pragma once

#include "viewers/selection_model.h"
#include "viewers/stages/listing.h"

#include <QAbstractScrollArea>

namespace fxsleuth::viewers {

/// Lines of IR, coloured and linked to the selection. Only the lines in view cost anything to show.
class ListingView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit ListingView(SelectionModel& selection, QWidget* parent = nullptr);

    /// With `keepsPlace`, it is another stage of the same model, and what was at the top stays there.
    void setListing(Listing listing, bool keepsPlace = false);
    void setLines(std::vector<Line> lines) { setListing(plainListing(std::move(lines))); }
    const Listing& listing() const { return m_listing; }
    const std::vector<Line>& lines() const { return m_listing.lines; }
    /// The rows that correspond to the selection, in order.
    const std::vector<int>& selectedRows() const { return m_selectedRows; }
    /// In the viewport's coordinates.
    QRect rectOf(int row) const;
    const QString& note() const { return m_note; }

    /// Scrolls to the row, unless it is in view.
    void reveal(int row);
    /// As if the user had selected these rows. The first word that differs comes into view.
    void pickRows(int first, int last);

Q_SIGNALS:
    /// One line about the listing or the selection.
    void noteChanged(const QString& note);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int rowCount() const { return static_cast<int>(lines().size()); }
    int rowsInView() const;
    int rowAt(QPoint point) const;
    void updateScrollBars();
    void followMarks();
    void followSelection(const QObject* source);
    void announce();
    void pick(int row, bool extends);
    void publishPick();
    void copySelection() const;

    SelectionModel& m_selection;
    Listing m_listing;
    int m_widthNeeded = 0;
    QString m_note;
    std::vector<int> m_selectedRows;
    /// The ends of the range that the user picked here, or -1.
    int m_anchorRow = -1;
    int m_currentRow = -1;
};

} // namespace fxsleuth::viewers

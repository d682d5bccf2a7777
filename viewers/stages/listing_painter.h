#pragma once

#include "viewers/selection_model.h"
#include "viewers/stages/listing.h"

#include <QColor>
#include <QRect>

class QPainter;

namespace fxsleuth::viewers {

inline constexpr int kRowHeight = 20;

/// Draws the rows of one listing, with the marks that it shares with the other views.
class ListingPainter {
public:
    ListingPainter(const Listing& listing, const SelectionModel& selection);

    /// That of the longest row, with its gutter.
    int widthNeeded() const;
    int gutterWidth() const;
    void paint(QPainter& painter, int row, const QRect& band, int scrolledBy, bool isSelected) const;
    /// The colour of the row's most telling mark, for the scroll bar. Invalid if it has none.
    QColor signalOf(int row) const;

private:
    bool takesMarks(int row) const;
    bool hasMark(int row, const OriginSet& origins) const;
    bool isAtFault(int row) const;
    bool isDimmed(int row) const;
    QColor groundOf(int row, bool isSelected) const;
    void paintGutter(QPainter& painter, int row, const QRect& band, bool isSelected) const;
    void paintText(QPainter& painter, int row, const QRect& band, int scrolledBy) const;
    void paintBadges(QPainter& painter, int row, const QRect& band, const QColor& ground) const;

    const Listing& m_listing;
    const SelectionModel& m_selection;
    double m_characterWidth;
    bool m_hasNodes;
};

} // namespace fxsleuth::viewers

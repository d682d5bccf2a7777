#pragma once

#include "viewers/navigation/search.h"

#include <QRect>
#include <QUrl>

class QPainter;

/// What the search panel shows: its hits, and how to search.
namespace fxsleuth::viewers {

inline constexpr int kHitHeight = 38;

/// Its name, operator, place and type.
QString textOfHit(const SearchResult& result, int row, const QString& separator);
void paintHit(QPainter& painter, QRect area, const SearchResult& result, int row);

/// Rich text, in which each example is a link.
QString searchHelp();
QString exampleAt(const QUrl& address);

} // namespace fxsleuth::viewers

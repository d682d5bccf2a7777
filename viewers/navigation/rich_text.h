#pragma once

#include "viewers/theme.h"

#include <QStringList>

namespace fxsleuth::viewers::rich {

/// The only way for text from a model to get into a page.
inline QString span(std::string_view text, QColor color = colors().text) {
    constexpr size_t kMaxLength = 1000;
    const QString shown = displayText(text.substr(0, kMaxLength)) + (text.size() > kMaxLength ? "…" : "");
    return "<span style='white-space: pre-wrap; color: " + color.name() + "'>" + shown.toHtmlEscaped() +
           "</span>";
}

inline QString muted(std::string_view text) {
    return span(text, colors().muted);
}

/// Not underlined, which would hide the underscores in a name.
inline QString anchor(const QString& address, const QString& html) {
    return "<a style='text-decoration: none' href='" + address + "'>" + html + "</a>";
}

/// Describes the first `limit` items, and counts the rest.
template <typename Items, typename Describe>
QStringList firstOf(const Items& items, size_t limit, Describe describe) {
    QStringList lines;
    for (const auto& item : items) {
        if (static_cast<size_t>(lines.size()) == limit)
            return lines << muted("and " + std::to_string(items.size() - limit) + " more");
        lines += describe(item);
    }
    return lines;
}

/// Nothing, if there are no lines.
inline QString section(std::string_view title, const QStringList& lines) {
    if (lines.isEmpty())
        return {};
    return "<p style='margin: 5px 0 1px 0; font-size: 11px; font-weight: bold; font-family: " +
           textFont(11).families().join(", ") + "'>" + muted(title) + "</p><p style='margin: 0'>" +
           lines.join("<br>") + "</p>";
}

struct Column {
    int percent = 100;
    QString sections;
};

/// A heading above columns, or above one column if it is not wide.
inline QString block(const QString& heading, const std::vector<Column>& columns, bool isWide) {

    QString cells;
    for (const Column& column : columns) {
        cells += isWide ? "<td width='" + QString::number(column.percent) +
                              "%' style='padding-right: 16px'>" + column.sections + "</td>"
                        : column.sections;
    }
    return "<table width='100%' cellspacing=0 style='margin-bottom: 10px'><tr><td colspan=" +
           QString::number(isWide ? columns.size() : 1) + " style='padding-bottom: 4px'>" + heading +
           "</td></tr><tr>" + (isWide ? cells : "<td>" + cells + "</td>") + "</tr></table>";
}

} // namespace fxsleuth::viewers::rich

#include "viewers/stages/listing_painter.h"

#include "viewers/stages/chip.h"
#include "viewers/theme.h"

#include <QPainter>

namespace fxsleuth::viewers {
namespace {

constexpr int kFontSize = 12;
constexpr int kGap = 10;
constexpr int kSignWidth = 12;
constexpr size_t kMaxShownLength = 4000;
/// Room to scroll the end of a line out from under its badges.
constexpr int kRoomForBadges = 80;

QColor inkOf(Token::Kind kind) {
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

/// A rewritten line's earlier row has none.
QString signOf(const RowStyle& style) {
    if (style.change == Tint::Kind::Rewritten)
        return style.isEarlier() ? "" : "~";
    return style.change == Tint::Kind::Added ? "+" : "−";
}

struct Piece {
    Token token;
    bool isStressed = false;
};

std::vector<Piece> piecesOf(std::string_view line, const std::vector<Span>& stressed) {
    std::vector<Piece> pieces;
    for (const Token& token : tokenize(line)) {
        const auto start = static_cast<size_t>(token.text.data() - line.data());
        const auto holdsIt = [&](const Span& span) { return span.start <= start && start < span.end; };
        pieces.push_back({token, std::ranges::any_of(stressed, holdsIt)});
    }
    return pieces;
}

/// Leaves out the types and arguments that have not changed, so that those that have come into view.
std::vector<Piece> abridge(const std::vector<Piece>& pieces) {
    const Piece ellipsis{{.text = "…"}};
    const auto call = std::ranges::find(pieces, "(", [](const Piece& piece) { return piece.token.text; });
    if (call == pieces.end())
        return pieces;
    std::vector<Piece> kept;
    std::transform(pieces.begin(), call + 1, std::back_inserter(kept), [&](const Piece& piece) {
        return piece.token.kind == Token::Kind::Type && !piece.isStressed ? ellipsis : piece;
    });
    int depth = 0;
    for (auto first = call + 1, last = first; last != pieces.end(); ++last) {
        const std::string_view text = last->token.text;
        depth += static_cast<int>(text == "[") - static_cast<int>(text == "]");
        // Each argument but the first starts with its comma.
        if (last + 1 != pieces.end() && (depth > 0 || last[1].token.text != ","))
            continue;
        if (std::any_of(first, last + 1, std::mem_fn(&Piece::isStressed)))
            kept.insert(kept.end(), first, last + 1);
        else if (kept.back().token.text != ellipsis.token.text)
            kept.push_back(ellipsis);
        first = last + 1;
    }
    return kept;
}

const Heat* worstHeat(const Marks& marks, const Line& line) {
    const Heat* worst = nullptr;
    for (const std::string& origin : line.origins) {
        const auto found = marks.heat.find(origin);
        if (found != marks.heat.end() && (worst == nullptr || found->second.level > worst->level))
            worst = &found->second;
    }
    return worst;
}

} // namespace

ListingPainter::ListingPainter(const Listing& listing, const SelectionModel& selection)
    : m_listing(listing), m_selection(selection),
      m_characterWidth(QFontMetricsF(codeFont(kFontSize)).horizontalAdvance('0')),
      m_hasNodes(std::ranges::any_of(listing.lines, [](const Line& line) { return !line.node.empty(); })) {}

int ListingPainter::gutterWidth() const {
    const auto digits = static_cast<double>(QString::number(m_listing.lines.size()).size());
    return qCeil(digits * m_characterWidth) + 2 * kGap + (m_listing.isDiff ? kSignWidth : 0);
}

int ListingPainter::widthNeeded() const {
    size_t longest = 0;
    for (const Line& line : m_listing.lines)
        longest = std::max(longest, std::min(line.text.size(), kMaxShownLength));
    return gutterWidth() + qCeil(static_cast<double>(longest) * m_characterWidth) + kRoomForBadges;
}

/// A weight has the origins of its readers, but not their marks. A stage that is only text names no nodes.
bool ListingPainter::takesMarks(int row) const {
    return !m_listing.lines[row].node.empty() || !m_hasNodes;
}

bool ListingPainter::hasMark(int row, const OriginSet& origins) const {
    return !origins.empty() && takesMarks(row) && containsAny(origins, m_listing.lines[row].origins);
}

bool ListingPainter::isAtFault(int row) const {
    return hasMark(row, m_selection.blamed()) || hasMark(row, m_selection.marks().culprits);
}

bool ListingPainter::isDimmed(int row) const {
    const auto leavesOut = [&](const std::optional<OriginSet>& kept) {
        return kept && !containsAny(*kept, m_listing.lines[row].origins);
    };
    return leavesOut(m_selection.marks().suspects) || leavesOut(m_selection.marks().traced);
}

QColor ListingPainter::signalOf(int row) const {
    const RowStyle& style = m_listing.styles[row];
    if (style.change)
        return colorOf(Tint{.kind = *style.change});
    if (isAtFault(row))
        return colors().failure;
    const bool fallsBack = style.delegation == Tint{.kind = Tint::Kind::Fallback};
    return fallsBack || hasMark(row, m_selection.marks().matches) ? colors().warning : QColor();
}

QColor ListingPainter::groundOf(int row, bool isSelected) const {
    const RowStyle& style = m_listing.styles[row];
    const Colors& theme = colors();
    if (style.change == Tint::Kind::Rewritten)
        return blend(theme.paper, theme.warningWash, style.isEarlier() ? 0.35 : 0.8);
    if (style.change)
        return style.change == Tint::Kind::Added ? theme.successWash : theme.failureWash;
    // In a diff, red means removed.
    if (isAtFault(row) && !m_listing.isDiff)
        return theme.failureWash;
    if (isSelected)
        return theme.accentWash;
    if (m_listing.isDiff)
        return theme.paper;
    if (hasMark(row, m_selection.marks().matches) || style.delegation == Tint{.kind = Tint::Kind::Fallback})
        return theme.warningWash;
    return style.delegation ? blend(theme.paper, colorOf(*style.delegation), 0.07) : theme.paper;
}

void ListingPainter::paint(QPainter& painter, int row, const QRect& band, int scrolledBy,
                           bool isSelected) const {
    const QColor ground = groundOf(row, isSelected);
    painter.fillRect(band, ground);
    painter.setFont(codeFont(kFontSize));
    paintGutter(painter, row, band, isSelected);
    painter.save();
    painter.setClipRect(band.adjusted(gutterWidth(), 0, 0, 0));
    paintText(painter, row, band, scrolledBy);
    painter.restore();
    if (!m_listing.styles[row].isEarlier())
        paintBadges(painter, row, band, ground);
}

void ListingPainter::paintGutter(QPainter& painter, int row, const QRect& band, bool isSelected) const {
    const RowStyle& style = m_listing.styles[row];
    const int gutter = gutterWidth();
    const QRect number(0, band.top(), gutter - kGap - (m_listing.isDiff ? kSignWidth : 0), kRowHeight);
    const QColor ink = isAtFault(row) ? colors().failure : isSelected ? colors().accent : colors().faint;
    if (isSelected && style.change)
        painter.fillRect(number.adjusted(0, 0, 3, 0), colors().accentWash);
    if (isSelected || isAtFault(row))
        painter.fillRect(0, band.top(), 3, kRowHeight, isSelected ? colors().accent : colors().failure);
    if (style.delegation)
        painter.fillRect(gutter - 6, band.top(), 3, kRowHeight, colorOf(*style.delegation));
    painter.setPen(ink);
    if (!style.isEarlier())
        painter.drawText(number, Qt::AlignRight | Qt::AlignVCenter, QString::number(style.number));
    if (style.change) {
        painter.setPen(colorOf(Tint{.kind = *style.change}));
        painter.drawText(QRect(number.right() + 4, band.top(), kSignWidth, kRowHeight), Qt::AlignCenter,
                         signOf(style));
    }
}

void ListingPainter::paintText(QPainter& painter, int row, const QRect& band, int scrolledBy) const {
    const std::string& whole = m_listing.lines[row].text;
    const RowStyle& style = m_listing.styles[row];
    const std::string shown = whole.size() > kMaxShownLength ? whole.substr(0, kMaxShownLength) + "…" : whole;
    const QFontMetricsF metrics(painter.font());
    QPointF pen(gutterWidth() - scrolledBy,
                band.top() + qRound((kRowHeight + metrics.ascent() - metrics.descent()) / 2));
    const QColor stress =
        blend(colors().paper, style.isEarlier() ? colors().failure : colors().success, 0.24);
    const bool isFormer = style.isEarlier() && style.change == Tint::Kind::Rewritten;
    std::vector<Piece> pieces = piecesOf(shown, style.stressed);
    if (scrolledBy == 0 && !style.stressed.empty() &&
        pen.x() + static_cast<double>(style.stressed.back().end) * m_characterWidth > band.right())
        pieces = abridge(pieces);
    for (const auto& [token, isStressed] : pieces) {
        if (pen.x() > band.right())
            break;
        const QString text = QString::fromUtf8(token.text);
        const double width = metrics.horizontalAdvance(text);
        if (isStressed)
            painter.fillRect(QRectF(pen.x(), band.top() + 2, width, kRowHeight - 4), stress);
        painter.setOpacity(isDimmed(row) ? 0.35 : isFormer && !isStressed ? 0.6 : 1);
        painter.setPen(inkOf(token.kind));
        painter.drawText(pen, text);
        painter.setOpacity(1);
        pen.rx() += width;
    }
}

void ListingPainter::paintBadges(QPainter& painter, int row, const QRect& band, const QColor& ground) const {
    const Line& line = m_listing.lines[row];
    const Marks& marks = m_selection.marks();
    std::vector<std::pair<QString, QColor>> badges;
    if (hasMark(row, marks.culprits))
        badges.emplace_back("culprit", colors().failure);
    else if (m_listing.isDiff && isAtFault(row))
        badges.emplace_back("!", colors().failure);
    if (const Heat* heat = takesMarks(row) ? worstHeat(marks, line) : nullptr;
        heat != nullptr && !heat->label.isEmpty())
        badges.emplace_back(heat->label, heatColor(heat->level));
    if (hasMark(row, marks.matches))
        badges.emplace_back("match", colors().warning);
    if (hasMark(row, marks.pinned))
        badges.emplace_back("pinned", colors().op);
    if (const std::optional<Tint>& tint = m_listing.styles[row].delegation;
        tint && !line.text.starts_with("  ")) {
        badges.emplace_back(tint->kind == Tint::Kind::Fallback ? "fallback"
                                                               : "P" + QString::number(tint->partition + 1),
                            colorOf(*tint));
    }
    int right = band.right() + 1;
    for (const auto& [text, fill] : badges) {
        const int width = chipWidth(text) + 6;
        right -= width;
        painter.fillRect(right - 3, band.top(), width + 3, kRowHeight, ground);
        paintChip(painter, {right + 2, band.center().y() + 1}, text, fill);
    }
}

} // namespace fxsleuth::viewers

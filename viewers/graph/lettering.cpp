#include "viewers/graph/lettering.h"

#include "viewers/theme.h"

#include <QFontMetricsF>
#include <QPainter>

#include <mutex>

namespace fxsleuth::viewers {
namespace {

constexpr qsizetype kMaxLabelLength = 40;
constexpr qsizetype kMaxShapeLength = 26;
constexpr qsizetype kMaxRemembered = 8192;

QFont fontOf(Face face) {
    switch (face) {
    case Face::Title: return textFont(13, QFont::Medium);
    case Face::Caption: return textFont(11);
    case Face::Shape: return textFont(10);
    case Face::Badge: return textFont(10, QFont::Bold);
    case Face::Sign: return textFont(13, QFont::Bold);
    case Face::FarTitle: break;
    }
    return textFont(19, QFont::Medium);
}

QString cutTo(const QString& text, qsizetype length) {
    return text.size() <= length ? text : text.left(length / 2) + "…" + text.right(length / 2 - 1);
}

} // namespace

QString shortLabel(std::string_view text) {
    return cutTo(displayText(text), kMaxLabelLength);
}

QString shapeLabel(std::string_view type) {
    QString label = displayText(type);
    const qsizetype open = label.indexOf('[');
    const qsizetype close = label.lastIndexOf(']');
    if (open > 0 && close > open + 1) {
        const QString dtype = label.left(open);
        const QString sizes = label.mid(open + 1, close - open - 1).replace(", ", "×");
        label = dtype == "f32" ? sizes : dtype + " " + sizes;
    }
    return cutTo(label, kMaxShapeLength);
}

double widthOf(const QString& text, Face face) {
    static std::mutex mutex;
    static QHash<std::pair<QString, int>, double> known;
    const std::pair key(text, static_cast<int>(face));
    const std::scoped_lock lock(mutex);
    if (const auto found = known.constFind(key); found != known.constEnd())
        return *found;
    if (known.size() > kMaxRemembered)
        known.clear();
    return known[key] = QFontMetricsF(fontOf(face)).horizontalAdvance(text);
}

Lettering::Lettering() {
    for (size_t i = 0; i < m_styles.size(); ++i) {
        m_styles[i].font = fontOf(static_cast<Face>(i));
        m_styles[i].height = QFontMetricsF(m_styles[i].font).height();
    }
}

const Lettering::Line& Lettering::Style::line(const QString& text, int maxWidth) {
    const std::pair key(text, maxWidth);
    if (const auto found = lines.constFind(key); found != lines.constEnd())
        return *found;
    if (lines.size() > kMaxRemembered)
        lines.clear();
    const QFontMetricsF metrics(font);
    const QString shown = maxWidth == 0 ? text : metrics.elidedText(text, Qt::ElideMiddle, maxWidth);
    Line made{QStaticText(shown), metrics.horizontalAdvance(shown)};
    made.text.setTextFormat(Qt::PlainText);
    return lines[key] = made;
}

void Lettering::draw(QPainter& painter, const QRectF& rect, Qt::Alignment side, const QString& text,
                     Face face, const QColor& ink) {
    if (text.isEmpty() || rect.width() < 1)
        return;
    Style& style = m_styles.at(static_cast<size_t>(face));
    const bool fits = style.line(text, 0).width <= rect.width() + 1;
    const Line& line = style.line(text, fits ? 0 : static_cast<int>(rect.width()));
    const double share = side.testFlag(Qt::AlignRight) ? 1 : side.testFlag(Qt::AlignHCenter) ? 0.5 : 0;
    painter.setFont(style.font);
    painter.setPen(ink);
    painter.drawStaticText(
        QPointF(rect.left() + share * (rect.width() - line.width), rect.center().y() - style.height / 2),
        line.text);
}

} // namespace fxsleuth::viewers

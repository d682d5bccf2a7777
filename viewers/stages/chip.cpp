#include "viewers/stages/chip.h"

#include "viewers/graph/item_style.h"
#include "viewers/theme.h"

#include <QPainter>

namespace fxsleuth::viewers {
namespace {

constexpr int kHeight = 16;
constexpr int kPadding = 6;

QFont chipFont() {
    return textFont(11, QFont::Bold);
}

} // namespace

QColor colorOf(const Tint& tint) {
    switch (tint.kind) {
    case Tint::Kind::Added: return colors().success;
    case Tint::Kind::Removed: return colors().failure;
    case Tint::Kind::Delegated: return partitionColor(tint.partition);
    case Tint::Kind::Rewritten:
    case Tint::Kind::Fallback: break;
    }
    return colors().warning;
}

int chipWidth(const QString& text) {
    return QFontMetrics(chipFont()).horizontalAdvance(text) + 2 * kPadding;
}

void paintChip(QPainter& painter, QPoint left, const QString& text, const QColor& fill) {
    const QRect chip(left.x(), left.y() - kHeight / 2, chipWidth(text), kHeight);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawRoundedRect(chip, kHeight / 2.0, kHeight / 2.0);
    painter.setFont(chipFont());
    painter.setPen(inkOn(fill));
    painter.drawText(chip, Qt::AlignCenter, text);
    painter.restore();
}

} // namespace fxsleuth::viewers

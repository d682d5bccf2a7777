#include "viewers/stages/summary_strip.h"

#include "core/support/text.h"
#include "viewers/stages/chip.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QToolButton>

#include <numeric>

namespace fxsleuth::viewers {
namespace {

constexpr int kHeight = 28;
constexpr int kChipGap = 4;
constexpr size_t kMaxPartitionChips = 4;

} // namespace

Summary summarise(const DiffCounts& counts) {
    Summary summary;
    const auto add = [&](const QString& sign, size_t count, Tint::Kind kind) {
        if (count > 0)
            summary.chips.emplace_back(sign + QString::number(count), Tint{.kind = kind});
    };
    add("+", counts.added, Tint::Kind::Added);
    add("−", counts.removed, Tint::Kind::Removed);
    add("~", counts.rewritten, Tint::Kind::Rewritten);
    if (counts == DiffCounts())
        return {.text = "No change"};
    QStringList parts{summary.chips.empty() ? "No operator changed" : "operators"};
    if (counts.moved > 0)
        parts += QString("%1 moved").arg(counts.moved);
    if (counts.otherLines > 0)
        parts += displayText(countOf(counts.otherLines, "other line"));
    summary.text = parts.join(" · ");
    return summary;
}

Summary summarise(const Delegation& delegation) {
    Summary summary;
    const std::vector<size_t>& sizes = delegation.partitionSizes;
    for (size_t i = 0; i < std::min(sizes.size(), kMaxPartitionChips); ++i) {
        const bool standsForRest = i + 1 == kMaxPartitionChips && sizes.size() > kMaxPartitionChips;
        summary.chips.emplace_back("P" + QString::number(i + 1) +
                                       (standsForRest ? "–" + QString::number(sizes.size()) : ""),
                                   Tint{Tint::Kind::Delegated, static_cast<int>(i)});
    }
    const bool isDecoded = std::ranges::find(sizes, size_t{0}) == sizes.end();
    const QString delegated =
        isDecoded ? displayText(countOf(std::reduce(sizes.begin(), sizes.end()), "operator") + " delegated")
                  : displayText(countOf(sizes.size(), "partition") + ", not all decoded");

    std::vector<std::pair<std::string, size_t>> fallbacks(delegation.fallbacks.begin(),
                                                          delegation.fallbacks.end());
    std::ranges::stable_sort(fallbacks, std::greater(), [](const auto& entry) { return entry.second; });
    size_t total = 0;
    QStringList names;
    for (const auto& [op, count] : fallbacks) {
        total += count;
        names += displayText(op) + (count > 1 ? " ×" + QString::number(count) : "");
    }
    if (total > 0)
        summary.chips.emplace_back(displayText(countOf(total, "fallback")),
                                   Tint{.kind = Tint::Kind::Fallback});
    summary.text = total > 0 ? names.join(", ") + " · " + delegated : delegated + " · no fallback";
    return summary;
}

QToolButton* makePaneButton(const QString& name, const QString& text, const QString& toolTip) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    button->setToolTip(toolTip);
    button->setAccessibleDescription(toolTip);
    button->setFocusPolicy(Qt::TabFocus);
    button->setFixedHeight(24);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setStyleSheet("QToolButton::menu-indicator { image: none; }");
    return button;
}

SummaryStrip::SummaryStrip(const QString& name, const QString& noun, QWidget* control)
    : m_room(new QWidget), m_stepper(new QWidget), m_position(plainLabel({}, Ink::Muted)) {
    setObjectName(name);
    setFixedHeight(kHeight);
    auto* steps = new QHBoxLayout(m_stepper);
    steps->setContentsMargins(6, 0, 0, 0);
    steps->setSpacing(0);
    steps->addWidget(m_position);
    for (const int direction : {-1, 1}) {
        QToolButton* button = direction < 0
                                  ? makePaneButton("previous", "↑", "Previous " + noun + " (Shift+F7)")
                                  : makePaneButton("next", "↓", "Next " + noun + " (F7)");
        connect(button, &QToolButton::clicked, this, [this, direction] { Q_EMIT stepped(direction); });
        steps->addWidget(button);
    }
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 0, 4, 1);
    row->setSpacing(0);
    row->addWidget(m_room, 1);
    if (control != nullptr)
        row->addWidget(control);
    row->addWidget(m_stepper);
    hide();
}

void SummaryStrip::present(Summary summary) {
    m_summary = std::move(summary);
    QStringList words;
    int widthOfChips = 0;
    for (const auto& [text, tint] : m_summary.chips) {
        words += text;
        widthOfChips += chipWidth(text) + kChipGap;
    }
    m_room->setMinimumWidth(widthOfChips);
    words += m_summary.text;
    setAccessibleName(words.join(' '));
    m_room->setToolTip(plainToolTip(accessibleName()));
    show();
    update();
}

void SummaryStrip::setPosition(int current, int count) {
    m_position->setText(current < 0 ? QString() : QString("%1 of %2 ").arg(current + 1).arg(count));
    m_stepper->setVisible(count > 0);
}

void SummaryStrip::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colors().canvas);
    painter.fillRect(0, height() - 1, width(), 1, colors().border);
    QRect room = m_room->geometry();
    painter.setClipRect(room);
    for (const auto& [text, tint] : m_summary.chips) {
        paintChip(painter, {room.left(), height() / 2}, text, colorOf(tint));
        room.setLeft(room.left() + chipWidth(text) + kChipGap);
    }
    room.adjust(2, 0, 0, 0);
    painter.setPen(colors().muted);
    painter.drawText(room, Qt::AlignVCenter,
                     fontMetrics().elidedText(m_summary.text, Qt::ElideRight, room.width()));
}

} // namespace fxsleuth::viewers

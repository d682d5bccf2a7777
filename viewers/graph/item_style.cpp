#include "viewers/graph/item_style.h"

#include "core/graph/print.h"
#include "core/support/text.h"
#include "viewers/theme.h"

namespace fxsleuth::viewers {
namespace {

constexpr qsizetype kMaxDescriptionLength = 600;
constexpr int kMaxSharedInputs = 8;

bool isDark() {
    return currentTheme() == Theme::Dark;
}

/// Invalid if the item has no tint, or for a group, if its nodes differ in it.
QColor tintOf(const ModuleTree& tree, const GraphMarks& marks, ItemId item) {
    const auto isAll = [&](Mark mark) {
        return marks.has(mark, item) && std::cmp_equal(marks.count(mark, item), tree[item].nodeCount);
    };
    if (isAll(Mark::Delegated) && marks.partitionsOf(item).first == marks.partitionsOf(item).last)
        return partitionColor(marks.partitionsOf(item).first);
    if (isAll(Mark::Added))
        return colors().success;
    if (isAll(Mark::Removed))
        return colors().failure;
    return isAll(Mark::Rewritten) || isAll(Mark::Fallback) ? colors().warning : QColor();
}

BoxStyle plainStyle(const Item& item) {
    const Colors& theme = colors();
    BoxStyle style{.fill = isDark() ? theme.chrome : theme.paper,
                   .outline = blend(theme.border, theme.faint, isDark() ? 0.45 : 0.6),
                   .title = theme.text,
                   .caption = theme.muted,
                   .shape = theme.type};
    if (item.isGroup()) {
        style.fill = blend(theme.group, theme.accent, isDark() ? 0.07 : 0.03);
        style.outline = blend(style.outline, theme.accent, 0.15);
    } else if (item.node == nullptr) {
        style.fill = blend(theme.paper, theme.type, 0.09);
        style.outline = blend(theme.paper, theme.type, 0.55);
    }
    return style;
}

Badge partitionBadge(const GraphMarks& marks, ItemId item, bool isGroup) {
    const auto [first, last] = marks.partitionsOf(item);
    const QString numbers =
        QString::number(first + 1LL) + (first == last ? "" : "–" + QString::number(last + 1LL));
    const QColor fill = first == last ? partitionColor(first) : colors().muted;
    const QString count = isGroup ? QString::number(marks.count(Mark::Delegated, item)) + " " : "";
    return {"P" + numbers, fill, inkOn(fill),
            count + (first == last ? "delegated, in partition " : "delegated, in partitions ") + numbers};
}

QColor speckColor() {
    return blend(colors().border, colors().faint, 0.6);
}

double urgencyOf(const GraphMarks& marks, ItemId item) {
    if (marks.isAtFault(item))
        return 4;
    if (marks.has(Mark::Selected, item))
        return 3;
    if (marks.has(Mark::Match, item))
        return 2;
    const Heat* heat = marks.heatOf(item);
    return heat == nullptr ? 0.5 : heat->level < 1 ? 0.2 + 0.8 * heat->level : 1;
}

} // namespace

QColor partitionColor(int partition) {
    return colors().categories.at(static_cast<size_t>(partition) % colors().categories.size());
}

QColor groundAt(int depth) {
    // Two shades in turn, as ever deeper ones would leave no contrast for the boxes.
    if (depth == 0)
        return colors().canvas;
    if (depth % 2 == 0)
        return blend(colors().canvas, colors().paper, 0.3);
    return blend(colors().canvas, colors().group, isDark() ? 0.33 : 0.5);
}

QColor dimmed(const QColor& color, const QColor& ground) {
    return blend(color, ground, 0.64);
}

QColor signalOf(const GraphMarks& marks, ItemId item) {
    const Colors& theme = colors();
    if (marks.isAtFault(item))
        return theme.failure;
    if (marks.has(Mark::Selected, item))
        return theme.accent;
    if (marks.has(Mark::Match, item))
        return theme.warning;
    if (marks.isDimmed(item))
        return {};
    // The coolest fills would vanish with no outline around them.
    if (const Heat* heat = marks.heatOf(item))
        return blend(heatColor(heat->level), speckColor(),
                     heat->level < 0.3 ? 0.8 * (1 - heat->level / 0.3) : 0);
    if (marks.has(Mark::Pinned, item))
        return theme.op;
    const bool gained = marks.has(Mark::Added, item);
    const bool lost = marks.has(Mark::Removed, item);
    if (marks.has(Mark::Rewritten, item) || marks.has(Mark::Fallback, item) || (gained && lost))
        return theme.warning;
    if (gained || lost)
        return gained ? theme.success : theme.failure;
    return marks.has(Mark::Delegated, item) ? partitionColor(marks.partitionsOf(item).first) : QColor();
}

std::vector<Speck> specksOf(const GraphMarks& marks, const std::vector<const Scene::Box*>& closedBoxes) {
    const bool dims = marks.isOn(Mark::Suspect) || marks.isOn(Mark::Traced);
    const QColor plain = dims ? colors().muted : speckColor();
    const QColor faint = dimmed(speckColor(), groundAt(1));
    std::vector<Speck> specks;
    specks.reserve(closedBoxes.size());
    for (const Scene::Box* box : closedBoxes) {
        if (const QColor signal = signalOf(marks, box->item); signal.isValid())
            specks.push_back({box->rect, signal, urgencyOf(marks, box->item)});
        else if (marks.isDimmed(box->item))
            specks.push_back({box->rect, faint, 0});
        else
            specks.push_back({box->rect, plain, dims ? 0.1 : 0});
    }
    std::ranges::stable_sort(specks, {}, &Speck::urgency);
    return specks;
}

BoxStyle styleOf(const ModuleTree& tree, const GraphMarks& marks, ItemId item, const QColor& ground) {
    const Colors& theme = colors();
    BoxStyle style = plainStyle(tree[item]);
    if (marks.isWhollySelected(item))
        style.fill = theme.accentWash;
    if (marks.has(Mark::Match, item)) {
        style.fill = tree[item].isGroup() ? style.fill : theme.warningWash;
        style.outline = theme.warning;
    }
    if (const QColor tint = tintOf(tree, marks, item); tint.isValid()) {
        style.fill =
            tint == theme.warning ? theme.warningWash : blend(theme.paper, tint, isDark() ? 0.22 : 0.14);
        style.outline = tint;
    }
    if (marks.isAtFault(item)) {
        style.fill = theme.failureWash;
        style.title = theme.failure;
    }
    if (const Heat* heat = marks.heatOf(item)) {
        style.fill = heatColor(heat->level);
        style.title = style.shape = inkOn(style.fill);
        style.caption = blend(style.title, style.fill, 0.15);
        style.outline = blend(style.fill, theme.text, 0.28);
    }
    if (marks.isDimmed(item) && !marks.isAtFault(item)) {
        for (QColor* color : {&style.fill, &style.outline, &style.title, &style.caption, &style.shape})
            *color = dimmed(*color, ground);
    }
    if (marks.isAtFault(item) || marks.has(Mark::Selected, item)) {
        style.outline = marks.has(Mark::Selected, item) ? theme.accent : theme.failure;
        style.outlineWidth = 2;
    }
    return style;
}

std::vector<Badge> badgesOf(const ModuleTree& tree, const GraphMarks& marks, ItemId item) {
    const Colors& theme = colors();
    const bool isGroup = tree[item].isGroup();
    std::vector<Badge> badges;
    const auto addSign = [&](Mark mark, const QString& sign, const QColor& fill, const QString& meaning) {
        if (!marks.has(mark, item))
            return;
        const QString count = isGroup ? QString::number(marks.count(mark, item)) : "";
        badges.push_back({sign + count, fill, inkOn(fill), (count + " " + meaning).trimmed(), Face::Sign});
    };
    const auto addWord = [&](Mark mark, const QString& one, const QString& many, const QColor& fill) {
        const int count = marks.count(mark, item);
        if (count == 0)
            return;
        const QString text = isGroup ? QString::number(count) + " " + (count == 1 ? one : many) : one;
        badges.push_back({text, fill, inkOn(fill), text});
    };
    if (marks.has(Mark::Blamed, item) && !marks.has(Mark::Culprit, item))
        badges.push_back({"!", theme.failure, inkOn(theme.failure), "named by the failure"});
    addWord(Mark::Culprit, "culprit", "culprits", theme.failure);
    if (const Heat* heat = marks.heatOf(item); heat != nullptr && !heat->label.isEmpty()) {
        const QColor fill = heatColor(heat->level);
        badges.push_back(
            {heat->label, fill, inkOn(fill), (isGroup ? "worst error " : "error ") + heat->label});
    }
    addWord(Mark::Match, "match", "matches", theme.warning);
    addWord(Mark::Pinned, "pinned", "pinned", theme.op);
    addSign(Mark::Rewritten, "~", theme.warning, "rewritten");
    addSign(Mark::Removed, "−", theme.failure, "removed");
    addSign(Mark::Added, "+", theme.success, "added");
    addWord(Mark::Fallback, "fallback", "fallbacks", theme.warning);
    if (marks.has(Mark::Delegated, item))
        badges.push_back(partitionBadge(marks, item, isGroup));
    return badges;
}

QString sizeOfGroup(const ModuleTree& tree, const GraphMarks& marks, ItemId group) {
    if (!marks.has(Mark::Suspect, group))
        return displayText(tree[group].detail);
    return QString("%1 of %2 left").arg(marks.count(Mark::Suspect, group)).arg(tree[group].nodeCount);
}

QString describeItem(const ModuleTree& tree, const GraphMarks& marks, ItemId id) {
    const Item& item = tree[id];
    QString text = item.node != nullptr
                       ? displayText(formatNode(tree.graph(), *item.node))
                       : displayText((item.path.empty() ? item.title : item.path) + "  " + item.caption) +
                             "\n" +
                             (item.isGroup() ? sizeOfGroup(tree, marks, id) : displayText(item.detail));
    if (text.size() > kMaxDescriptionLength)
        text = text.left(kMaxDescriptionLength) + "…";
    int sharedInputs = 0;
    for (const Link& link : tree[item.parent].links) {
        const Item& producer = tree[link.producer];
        if (link.isStub && link.to == id && ++sharedInputs <= kMaxSharedInputs)
            text += "\nShared input: %" +
                    displayText(producer.node != nullptr ? producer.node->name : producer.title);
    }
    QStringList notes;
    for (const Badge& badge : badgesOf(tree, marks, id))
        notes += badge.meaning;
    if (item.nodeCount > 0 && marks.isOn(Mark::Suspect) && !marks.has(Mark::Suspect, id))
        notes += "ruled out";
    if (item.node != nullptr && item.origins.empty())
        notes += "no counterpart in the model";
    return notes.isEmpty() ? text : text + "\n" + notes.join(" · ");
}

} // namespace fxsleuth::viewers

#include "viewers/navigation/module_model.h"

#include "viewers/theme.h"

namespace fxsleuth::viewers {
namespace {

const Heat* worseOf(const Heat* a, const Heat* b) {
    return a == nullptr || (b != nullptr && b->level > a->level) ? b : a;
}

} // namespace

ModuleModel::ModuleModel(const SelectionModel& selection, QObject* parent)
    : QAbstractItemModel(parent), m_selection(selection) {
    connect(&selection, &SelectionModel::marksChanged, this, &ModuleModel::forgetMarks);
    connect(&selection, &SelectionModel::blameChanged, this, &ModuleModel::forgetMarks);
}

void ModuleModel::setTree(std::shared_ptr<const ModuleTree> tree) {
    beginResetModel();
    m_tree = std::move(tree);
    m_summaries.clear();
    endResetModel();
}

void ModuleModel::forgetMarks() {
    m_summaries.clear();
    if (rowCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, 0));
}

const ModuleModel::Summary& ModuleModel::summaryOf(ItemId id) const {
    m_summaries.resize(m_tree->size());
    if (m_summaries[id])
        return *m_summaries[id];
    const Item& item = (*m_tree)[id];
    const Marks& marks = m_selection.marks();
    const auto allows = [&](const std::optional<OriginSet>& only) {
        return !only || containsAny(*only, item.origins);
    };
    Summary summary{.isBlamed = containsAny(m_selection.blamed(), item.origins),
                    .isCulprit = containsAny(marks.culprits, item.origins),
                    .isPinned = containsAny(marks.pinned, item.origins),
                    .isLit = allows(marks.suspects) && allows(marks.traced),
                    .matches = containsAny(marks.matches, item.origins) ? 1U : 0U};
    for (const std::string& origin : item.origins) {
        if (const auto heat = marks.heat.find(origin); heat != marks.heat.end())
            summary.heat = worseOf(summary.heat, &heat->second);
    }
    for (const ItemId child : item.children) {
        const Summary& inner = summaryOf(child);
        summary.isBlamed |= inner.isBlamed;
        summary.isCulprit |= inner.isCulprit;
        summary.isPinned |= inner.isPinned;
        summary.isLit |= inner.isLit;
        summary.matches += inner.matches;
        summary.heat = worseOf(summary.heat, inner.heat);
    }
    return m_summaries[id].emplace(summary);
}

std::vector<ItemId> ModuleModel::cover(const OriginSet& origins) const {
    const ModuleTree& tree = *m_tree;
    std::vector<ItemId> whole = tree.itemsFrom(origins);
    std::unordered_map<ItemId, size_t> wholeChildren;
    const auto isWhole = [&](ItemId group) {
        return group != kRootItem && wholeChildren[group] == tree[group].children.size();
    };
    for (size_t i = 0; i < whole.size(); ++i) {
        const ItemId group = tree[whole[i]].parent;
        ++wholeChildren[group];
        if (isWhole(group))
            whole.push_back(group);
    }
    std::erase_if(whole, [&](ItemId id) { return isWhole(tree[id].parent); });
    std::ranges::sort(whole);
    return whole;
}

QModelIndex ModuleModel::indexOf(ItemId id) const {
    if (id <= kRootItem)
        return {};
    const std::vector<ItemId>& siblings = (*m_tree)[(*m_tree)[id].parent].children;
    return createIndex(static_cast<int>(std::ranges::find(siblings, id) - siblings.begin()), 0,
                       static_cast<quintptr>(id));
}

QModelIndex ModuleModel::index(int row, int column, const QModelIndex& parent) const {
    if (!hasIndex(row, column, parent))
        return {};
    return createIndex(row, column, static_cast<quintptr>((*m_tree)[itemAt(parent)].children[row]));
}

QModelIndex ModuleModel::parent(const QModelIndex& child) const {
    return child.isValid() ? indexOf((*m_tree)[itemAt(child)].parent) : QModelIndex();
}

int ModuleModel::rowCount(const QModelIndex& parent) const {
    return m_tree ? static_cast<int>((*m_tree)[itemAt(parent)].children.size()) : 0;
}

QString ModuleModel::describe(ItemId id) const {
    const Item& item = (*m_tree)[id];
    const Summary& summary = summaryOf(id);
    QStringList lines{displayText(item.path.empty() ? item.title : item.path),
                      displayText(item.node != nullptr ? item.node->op : item.caption),
                      displayText(item.detail)};
    if (item.repeats > 0)
        lines += QString("%1 layers that are alike").arg(item.repeats);
    if (summary.isBlamed)
        lines += "Named by the failure";
    if (summary.isCulprit)
        lines += "Culprit";
    if (summary.isPinned)
        lines += "Pinned";
    if (summary.heat != nullptr)
        lines += "Worst error: " + summary.heat->label;
    if (summary.matches > 0)
        lines += QString("Found by the search: %1").arg(summary.matches);
    lines.removeAll("");
    return lines.join('\n');
}

QVariant ModuleModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Item& item = (*m_tree)[itemAt(index)];
    switch (role) {
    // A module with one node goes by the module's name here.
    case Qt::DisplayRole:
        return displayText(item.node != nullptr && !item.caption.empty() ? item.caption : item.title);
    case Qt::AccessibleDescriptionRole: return describe(itemAt(index));
    case Qt::ToolTipRole: return plainToolTip(describe(itemAt(index)));
    default: return {};
    }
}

} // namespace fxsleuth::viewers

#pragma once

#include "viewers/selection_model.h"
#include "viewers/structure/module_tree.h"

#include <QAbstractItemModel>

namespace fxsleuth::viewers {

/// A ModuleTree for an item view. It works out nothing about a row until the row is asked for.
class ModuleModel : public QAbstractItemModel {
public:
    /// The marks on an item and on all that is in it.
    struct Summary {
        bool isBlamed = false;
        bool isCulprit = false;
        bool isPinned = false;
        /// Whether neither a hunt nor a trace has dimmed all of it.
        bool isLit = false;
        size_t matches = 0;
        /// The worst, or null. It lasts until the marks change.
        const Heat* heat = nullptr;
    };

    ModuleModel(const SelectionModel& selection, QObject* parent);

    void setTree(std::shared_ptr<const ModuleTree> tree);
    const ModuleTree* tree() const { return m_tree.get(); }

    static ItemId itemAt(const QModelIndex& index) {
        return index.isValid() ? static_cast<ItemId>(index.internalId()) : kRootItem;
    }
    QModelIndex indexOf(ItemId id) const;
    const Summary& summaryOf(ItemId id) const;
    /// The fewest items that stand for just those from `origins`, in the tree's order of making.
    std::vector<ItemId> cover(const OriginSet& origins) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;

private:
    void forgetMarks();
    QString describe(ItemId id) const;

    const SelectionModel& m_selection;
    std::shared_ptr<const ModuleTree> m_tree;
    mutable std::vector<std::optional<Summary>> m_summaries;
};

} // namespace fxsleuth::viewers

#include "viewers/navigation/module_panel.h"

#include "viewers/navigation/row_list.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTreeView>

#include <ranges>

namespace fxsleuth::viewers {
namespace {

constexpr int kRowHeight = 22;
/// Qt compares every row that it draws with every selected range.
constexpr size_t kMaxHighlightedRows = 500;
constexpr size_t kMaxRevealedRows = 12;

class ModuleDelegate : public QStyledItemDelegate {
public:
    explicit ModuleDelegate(ModuleModel* model) : QStyledItemDelegate(model), m_model(*model) {}

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {0, kRowHeight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const ItemId id = ModuleModel::itemAt(index);
        const Item& item = (*m_model.tree())[id];
        const ModuleModel::Summary& summary = m_model.summaryOf(id);
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, colors().accentWash);
        painter->setOpacity(summary.isLit ? 1 : 0.45);
        RowPainter row(*painter, option.rect.adjusted(2, 0, -6, 0));
        if (item.isGroup())
            row.right(QString::number(item.nodeCount), colors().muted, textFont(11));
        if (summary.heat != nullptr)
            row.badge(summary.heat->label, heatColor(summary.heat->level));
        if (summary.isCulprit)
            row.badge("culprit", colors().failure);
        else if (summary.isBlamed)
            row.badge("!", colors().failure);
        if (summary.isPinned)
            row.badge("pin", colors().accent);
        if (summary.matches > 0)
            row.badge(item.isGroup() ? QString("%1 found").arg(summary.matches) : "found",
                      colors().warningWash);
        row.left(index.data().toString(),
                 summary.isBlamed || summary.isCulprit ? colors().failure : colors().text,
                 textFont(13, item.isGroup() ? QFont::Medium : QFont::Normal), Qt::ElideMiddle);
        if (item.repeats > 0)
            row.left(QString("×%1").arg(item.repeats), colors().accent, textFont(12, QFont::Bold));
        if (item.node == nullptr)
            row.left(viewers::displayText(item.caption), colors().muted, textFont(11));
        else
            row.left(viewers::displayText(item.caption.empty() ? item.detail : item.title), colors().muted,
                     textFont(11));
        painter->restore();
    }

private:
    const ModuleModel& m_model;
};

} // namespace

ModulePanel::ModulePanel(SelectionModel& selection)
    : m_selection(selection), m_model(new ModuleModel(selection, this)), m_view(new QTreeView) {
    m_view->setObjectName("modules");
    m_view->setAccessibleName("Modules");
    m_view->setModel(m_model);
    m_view->setItemDelegate(new ModuleDelegate(m_model));
    m_view->setHeaderHidden(true);
    m_view->setUniformRowHeights(true);
    m_view->setIndentation(14);
    m_view->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_view->setContextMenuPolicy(Qt::CustomContextMenu);
    setFocusProxy(m_view);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_view);

    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this, &ModulePanel::selectRows);
    connect(m_view, &QWidget::customContextMenuRequested, this, [this](QPoint point) {
        if (m_view->selectionModel()->hasSelection())
            Q_EMIT m_selection.menuRequested(m_view->viewport()->mapToGlobal(point));
    });
    // The signal names the top rows only, though marks change at every depth.
    connect(m_model, &ModuleModel::dataChanged, m_view->viewport(), qOverload<>(&QWidget::update));
    connect(&selection, &SelectionModel::selectionChanged, this, [this](const QObject* source) {
        if (source != this)
            invalidate();
    });
}

void ModulePanel::setTree(std::shared_ptr<const ModuleTree> tree) {
    const QScopedValueRollback following(m_isFollowing, true);
    m_model->setTree(std::move(tree));
    for (const ItemId group : m_model->tree()->overview())
        m_view->expand(m_model->indexOf(group));
}

void ModulePanel::refresh() {
    if (m_model->tree() == nullptr)
        return;
    const QScopedValueRollback following(m_isFollowing, true);
    const std::vector<ItemId> items = m_model->cover(m_selection.selected());
    QItemSelection rows;
    for (const ItemId id : items | std::views::take(kMaxHighlightedRows))
        rows.append(QItemSelectionRange(m_model->indexOf(id)));
    m_view->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
    if (items.empty())
        return;
    for (const ItemId id : items | std::views::take(kMaxRevealedRows)) {
        for (const ItemId group : m_model->tree()->groupsAround(id))
            m_view->expand(m_model->indexOf(group));
    }
    const QModelIndex first = m_model->indexOf(items.front());
    m_view->selectionModel()->setCurrentIndex(first, QItemSelectionModel::NoUpdate);
    if (!m_view->viewport()->rect().contains(m_view->visualRect(first).center()))
        m_view->scrollTo(first, QAbstractItemView::PositionAtCenter);
}

void ModulePanel::selectRows() {
    if (m_isFollowing)
        return;
    OriginSet origins;
    for (const QModelIndex& index : m_view->selectionModel()->selectedIndexes())
        origins.merge(m_model->tree()->originsUnder(ModuleModel::itemAt(index)));
    m_selection.select(std::move(origins), this);
}

} // namespace fxsleuth::viewers

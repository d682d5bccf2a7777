#include "app/window/numbers/panel_parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>
#include <QSplitter>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

/// A selection's fill would hide a cell's colours. So a selected cell is framed, and a selected row is left
/// for its model to shade.
class FigureDelegate : public QStyledItemDelegate {
public:
    explicit FigureDelegate(QTableView& table) : QStyledItemDelegate(&table), m_table(table) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& cell) const override {
        QStyleOptionViewItem plain = option;
        plain.state &= ~(QStyle::State_Selected | QStyle::State_HasFocus);
        QStyledItemDelegate::paint(painter, plain, cell);
        if (!option.state.testFlag(QStyle::State_Selected) ||
            m_table.selectionBehavior() == QTableView::SelectRows)
            return;
        painter->save();
        painter->setPen(viewers::colors().text);
        painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }

private:
    const QTableView& m_table;
};

} // namespace

HeaderNote::HeaderNote(const QString& name) {
    setObjectName(name);
    setTextFormat(Qt::PlainText);
    setFont(viewers::textFont(12));
}

void HeaderNote::setNote(const QString& note, viewers::Ink ink) {
    m_note = note;
    viewers::setInk(*this, ink);
    setToolTip(note.isEmpty() ? QString() : viewers::plainToolTip(note));
    fit();
}

void HeaderNote::fit() {
    const QString first = fontMetrics().elidedText(m_note, Qt::ElideRight, width());
    const qsizetype end = first == m_note ? -1 : first.lastIndexOf(' ');
    setText(end < 0 ? first
                    : m_note.left(end) + '\n' +
                          fontMetrics().elidedText(m_note.mid(end + 1), Qt::ElideRight, width()));
}

Placeholder::Placeholder(const QString& name)
    : m_text(viewers::plainLabel({}, viewers::Ink::Muted)), m_progress(new QProgressBar),
      m_button(new QPushButton) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_text->setObjectName(name + "Text");
    m_text->setAlignment(Qt::AlignCenter);
    m_text->setWordWrap(true);
    m_progress->setAccessibleName("Progress");
    m_progress->setRange(0, 0);
    m_progress->setFixedSize(240, 6);
    m_button->setObjectName(name + "Button");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(24, 4, 24, 4);
    column->setSpacing(10);
    column->addStretch();
    column->addWidget(m_text);
    column->addWidget(m_progress, 0, Qt::AlignHCenter);
    column->addWidget(m_button, 0, Qt::AlignHCenter);
    column->addStretch();
    connect(m_button, &QPushButton::clicked, this, [this] { m_action->trigger(); });
    say({});
}

void Placeholder::say(const QString& text, QAction* action, bool isWorking) {
    m_action = action;
    m_text->setText(text);
    m_progress->setVisible(isWorking);
    m_button->setVisible(action != nullptr);
    if (action != nullptr)
        m_button->setText(action->text().remove('&'));
}

QAction* addNumbersAction(Workbench& workbench, const Workbench::ActionSpec& spec, const QString& shortText,
                          const std::function<void()>& act) {
    QAction* action = workbench.addAction(Workbench::Menu::Numbers, spec, act);
    action->setIconText(shortText);
    action->setToolTip(QString(spec.text).remove('&') +
                       (spec.shortcut.isEmpty() ? "" : " (" + spec.shortcut.toString() + ")"));
    return action;
}

QToolButton* buttonFor(QAction* action) {
    auto* button = new QToolButton;
    button->setObjectName(action->objectName() + "Button");
    button->setDefaultAction(action);
    return button;
}

void makeCompact(QTableView& table) {
    constexpr int kRowHeight = 18;
    table.setFont(viewers::textFont(12));
    table.setItemDelegate(new FigureDelegate(table));
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setEditTriggers(QTableView::NoEditTriggers);
    table.setSelectionMode(QTableView::SingleSelection);
    table.setHorizontalScrollMode(QTableView::ScrollPerPixel);
    for (QHeaderView* header : {table.horizontalHeader(), table.verticalHeader()}) {
        header->setFont(table.font());
        header->setHighlightSections(false);
        header->setMinimumSectionSize(kRowHeight);
    }
    table.horizontalHeader()->setFixedHeight(kRowHeight + 3);
    table.verticalHeader()->setDefaultSectionSize(kRowHeight);
    table.verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
}

QWidget* sideBySide(std::initializer_list<std::pair<QWidget*, int>> parts) {
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    QList<int> sizes;
    for (const auto& [part, weight] : parts) {
        splitter->addWidget(part);
        sizes += weight;
    }
    splitter->setSizes(sizes);
    return splitter;
}

} // namespace fxsleuth::app

#include "viewers/stages/stage_list.h"

#include "viewers/theme.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QToolButton>

namespace fxsleuth::viewers {
namespace {

constexpr int kMinWidth = 190;
constexpr int kMaxWidth = 270;
constexpr int kItemHeight = 22;
constexpr int kMarkWidth = 24;
constexpr int kTimeWidth = 48;
constexpr int kStateRole = Qt::UserRole;
constexpr int kTimeRole = Qt::UserRole + 1;

enum class State { Page, Start, Changed, Unchanged, Failed, Running };

State stateOf(const QModelIndex& index) {
    return static_cast<State>(index.data(kStateRole).toInt());
}

QString describe(State state) {
    switch (state) {
    case State::Changed: return ": changed the graph";
    case State::Unchanged: return ": changed nothing";
    case State::Failed: return ": failed";
    case State::Running: return ": running";
    case State::Page:
    case State::Start: break;
    }
    return {};
}

void paintMark(QPainter& painter, QPointF centre, State state) {
    if (state == State::Failed) {
        painter.setPen(QPen(colors().failure, 2, Qt::SolidLine, Qt::RoundCap));
        for (const double rise : {-3.5, 3.5})
            painter.drawLine(centre - QPointF(3.5, rise), centre + QPointF(3.5, rise));
        return;
    }
    const QColor color = state == State::Unchanged ? colors().faint
                         : state == State::Start   ? colors().muted
                                                   : colors().accent;
    painter.setPen(QPen(color, 1.25, state == State::Running ? Qt::DotLine : Qt::SolidLine));
    painter.setBrush(state == State::Changed || state == State::Start ? QBrush(color) : QBrush());
    painter.drawEllipse(centre, 3.5, 3.5);
}

class StageDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {0, kItemHeight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const State state = stateOf(index);
        const QString time = index.data(kTimeRole).toString();
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, colors().accentWash);
        painter->setRenderHint(QPainter::Antialiasing);
        if (state != State::Page)
            paintMark(*painter, QPointF(option.rect.left() + 13, option.rect.center().y() + 1), state);
        const QRect name = option.rect.adjusted(state == State::Page ? 12 : kMarkWidth, 0,
                                                time.isEmpty() ? -6 : -kTimeWidth, 0);
        painter->setFont(option.font);
        painter->setPen(state == State::Failed                                 ? colors().failure
                        : state == State::Unchanged || state == State::Running ? colors().muted
                                                                               : colors().text);
        // The names of passes differ at either end.
        painter->drawText(
            name, Qt::AlignVCenter,
            option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, name.width()));
        painter->setFont(textFont(11));
        painter->setPen(state == State::Unchanged ? colors().faint : colors().muted);
        painter->drawText(option.rect.adjusted(0, 0, -6, 0), Qt::AlignVCenter | Qt::AlignRight, time);
        painter->restore();
    }
};

} // namespace

QString formatDuration(Seconds duration) {
    const double seconds = duration.count();
    if (seconds < 0.001)
        return "<1 ms";
    if (seconds < 0.9995)
        return QString::number(seconds * 1000, 'f', 0) + " ms";
    return QString::number(seconds, 'f', seconds < 100 ? 1 : 0) + " s";
}

StageList::StageList()
    : m_filterBar(new QWidget), m_filter(new QLineEdit), m_changedOnly(new QToolButton),
      m_list(new QListWidget), m_note(plainLabel({}, Ink::Muted)) {
    m_filter->setObjectName("stageFilter");
    m_filter->setPlaceholderText("Filter");
    m_filter->setAccessibleName("Filter the stages by name");
    m_filter->setClearButtonEnabled(true);
    m_filter->setFixedHeight(22);
    m_filter->installEventFilter(this);
    m_changedOnly->setObjectName("changedOnly");
    m_changedOnly->setText("Changed");
    m_changedOnly->setToolTip("List only the passes that changed something");
    m_changedOnly->setCheckable(true);
    m_changedOnly->setFocusPolicy(Qt::TabFocus);
    m_list->setObjectName("stages");
    m_list->setAccessibleName("Stages");
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setItemDelegate(new StageDelegate(m_list));
    m_list->setStyleSheet("border: none");
    m_list->installEventFilter(this);
    m_note->setObjectName("seriesNote");
    m_note->setWordWrap(true);
    m_note->setMargin(6);

    auto* row = new QHBoxLayout(m_filterBar);
    row->setContentsMargins(6, 3, 4, 3);
    row->setSpacing(4);
    row->addWidget(m_filter, 1);
    row->addWidget(m_changedOnly);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_filterBar);
    column->addWidget(m_list, 1);
    column->addWidget(m_note);
    setFocusProxy(m_list);

    connect(m_filter, &QLineEdit::textChanged, this, &StageList::applyFilter);
    connect(m_changedOnly, &QToolButton::toggled, this, &StageList::applyFilter);
    connect(m_list, &QListWidget::currentRowChanged, this, [this](int stage) {
        if (!m_isUpdating && stage >= 0)
            Q_EMIT chosen(stage);
    });
}

void StageList::setSeries(const StageSeries& series) {
    const QScopedValueRollback quiet(m_isUpdating, true);
    const bool arePages = series.kind == StageSeries::Kind::Pages;
    int rows = 0;
    // Rows are reused, so that the list stays where it is while it grows.
    const auto put = [&](const std::string& name, State state, const QString& time) {
        QListWidgetItem* item = rows < m_list->count() ? m_list->item(rows) : new QListWidgetItem(m_list);
        ++rows;
        item->setText(displayText(name));
        item->setData(kStateRole, static_cast<int>(state));
        item->setData(kTimeRole, time);
        item->setToolTip(
            plainToolTip(item->text() + describe(state) + (time.isEmpty() ? "" : " in " + time)));
        const bool hasFinished = state != State::Failed && state != State::Running;
        item->setFlags(hasFinished ? Qt::ItemIsEnabled | Qt::ItemIsSelectable : Qt::ItemFlags());
    };
    for (const SharedStage& stage : series.stages) {
        if (arePages || rows == 0)
            put(stage->name, arePages ? State::Page : State::Start, {});
        else
            put(stage->name, stage->changedSomething ? State::Changed : State::Unchanged,
                stage->duration > Seconds() ? formatDuration(stage->duration) : QString());
    }
    if (!series.failedStage.empty())
        put(series.failedStage, State::Failed, {});
    else if (series.runningStage)
        put(*series.runningStage + "…", State::Running, {});
    while (m_list->count() > rows)
        delete m_list->takeItem(rows);
    m_filterBar->setVisible(!arePages);
    m_note->setText(displayText(series.note));
    m_note->setVisible(!series.note.empty());
    applyFilter();
}

void StageList::setCurrent(int stage) {
    if (stage == m_list->currentRow())
        return;
    const QScopedValueRollback quiet(m_isUpdating, true);
    m_list->setCurrentRow(stage);
    revealCurrent();
}

void StageList::revealCurrent() {
    // The next may be the one that failed.
    m_list->scrollToItem(m_list->item(std::min(m_list->currentRow() + 1, m_list->count() - 1)));
    m_list->scrollToItem(m_list->currentItem());
}

void StageList::resizeEvent(QResizeEvent*) {
    revealCurrent();
}

bool StageList::hidesUnchanged() const {
    return m_changedOnly->isChecked();
}

void StageList::setHidesUnchanged(bool hides) {
    m_changedOnly->setChecked(hides);
}

void StageList::applyFilter() {
    const QString wanted = m_filter->text().trimmed();
    for (int row = 0; row < m_list->count(); ++row) {
        const State state = stateOf(m_list->model()->index(row, 0));
        const bool matches =
            state == State::Page || m_list->item(row)->text().contains(wanted, Qt::CaseInsensitive);
        m_list->setRowHidden(row, !matches || (hidesUnchanged() && state == State::Unchanged));
    }
}

void StageList::step(int direction) {
    for (int row = m_list->currentRow() + direction; row >= 0 && row < m_list->count(); row += direction) {
        if (!m_list->isRowHidden(row) && m_list->item(row)->flags().testFlag(Qt::ItemIsEnabled)) {
            m_list->setCurrentRow(row);
            return;
        }
    }
}

int StageList::widthNeeded() const {
    int longest = 0;
    for (int row = 0; row < m_list->count(); ++row)
        longest = std::max(longest, m_list->fontMetrics().horizontalAdvance(m_list->item(row)->text()));
    return std::clamp(kMarkWidth + longest + kTimeWidth + 16, kMinWidth, kMaxWidth);
}

/// The list's own keys would lose their way from a stage that the filter hides.
bool StageList::eventFilter(QObject* /*watched*/, QEvent* event) {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key != Qt::Key_Up && key != Qt::Key_Down)
        return false;
    step(key == Qt::Key_Up ? -1 : 1);
    return true;
}

} // namespace fxsleuth::viewers

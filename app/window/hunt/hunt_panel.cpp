#include "app/window/hunt/hunt_panel.h"

#include "app/window/hunt/hunt_tables.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>
#include <QTreeView>

namespace fxsleuth::app {
namespace {

constexpr QSize kLeastPartSize(120, 70);

QToolButton* buttonFor(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setObjectName(action->objectName());
    return button;
}

int currentRow(const QTreeView& view) {
    return view.currentIndex().row();
}

void setCurrentRow(QTreeView& view, int row) {
    if (row != currentRow(view))
        view.setCurrentIndex(view.model()->index(row, 0));
}

} // namespace

HuntPanel::HuntPanel(HuntController& hunt, viewers::SelectionModel& selection, const HuntActions& actions)
    : m_hunt(hunt), m_selection(selection), m_tabs(new QTabBar),
      m_note(viewers::plainLabel({}, viewers::Ink::Muted)), m_selectNodes(new QAction("Select nodes", this)),
      m_pages(new QStackedWidget), m_lists(new QStackedWidget),
      m_chart(new TrialChart(hunt, [this](int trial) { chooseTrial(trial); })),
      m_trialTable(new TrialTable(hunt, this)), m_culpritTable(new CulpritTable(hunt, this)),
      m_trials(addList("trials", "Trials", m_trialTable)),
      m_culprits(addList("culprits", "Culprits", m_culpritTable)), m_account(new QPlainTextEdit) {
    m_account->setObjectName("huntAccount");
    m_account->setAccessibleName("The chosen trial or culprit");
    m_account->setReadOnly(true);
    m_account->setUndoRedoEnabled(false);
    m_account->setFrameShape(QFrame::NoFrame);
    m_account->setFont(viewers::codeFont(12));
    auto* parts = new QSplitter;
    parts->setHandleWidth(1);
    parts->setChildrenCollapsible(false);
    for (QWidget* part : std::initializer_list<QWidget*>{m_lists, m_account, m_chart}) {
        part->setMinimumSize(kLeastPartSize);
        parts->addWidget(part);
    }
    // Sizes beyond the room that there is count as shares of it.
    parts->setSizes({3200, 3900, 2900});
    m_pages->addWidget(makeEmptyPage(actions.minify));
    m_pages->addWidget(parts);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(makeHeader(actions));
    column->addWidget(m_pages, 1);

    connect(m_tabs, &QTabBar::currentChanged, this, &HuntPanel::refresh);
    connect(m_selectNodes, &QAction::triggered, this, &HuntPanel::selectNodes);
    connect(m_trials->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this] {
        if (!m_isRefreshing)
            chooseTrial(currentRow(*m_trials));
    });
    connect(m_culprits->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this] {
        if (m_isRefreshing || currentRow(*m_culprits) < 0)
            return;
        m_hunt.chooseCulprit(currentRow(*m_culprits));
        selectNodes();
    });
    connect(&hunt, &HuntController::changed, this, &HuntPanel::refresh);
    connect(&hunt, &HuntController::trialsReplaced, this, [this] {
        m_trialTable->clear();
        m_followsLatest = true;
    });
    connect(&hunt, &HuntController::started, this, [this] {
        m_followsLatest = true;
        showList(List::Trials);
    });
    connect(&hunt, &HuntController::culpritFound, this, [this] { showList(List::Culprits); });
}

QWidget* HuntPanel::makeHeader(const HuntActions& actions) {
    m_tabs->setObjectName("huntLists");
    m_tabs->setAccessibleName("Trials or culprits");
    m_tabs->setUsesScrollButtons(false);
    m_tabs->setExpanding(false);
    m_tabs->addTab("Trials");
    m_tabs->addTab("Culprits");
    m_selectNodes->setObjectName("selectTrialNodes");
    m_selectNodes->setToolTip("Select the nodes of the chosen row in the graph, as a double click does");
    m_note->setContentsMargins(10, 4, 0, 0);
    QWidget* header = viewers::paneHeader(m_note, {buttonFor(m_selectNodes)});
    auto* row = static_cast<QHBoxLayout*>(header->layout());
    row->setContentsMargins(0, 0, 6, 0);
    row->insertWidget(0, m_tabs, 0, Qt::AlignBottom);
    row->addSpacing(14);
    for (QAction* action : {actions.test, actions.minifyWithin, actions.pin, actions.ruleOut})
        row->addWidget(m_handButtons.emplace_back(buttonFor(action)));
    for (QAction* action : {actions.showCulprit, actions.copyReport, actions.exportResult}) {
        row->addWidget(m_culpritButtons.emplace_back(buttonFor(action)));
        m_culpritButtons.back()->hide();
    }
    row->addSpacing(14);
    for (QAction* action : {actions.undo, actions.redo})
        row->addWidget(m_handButtons.emplace_back(buttonFor(action)));
    return header;
}

QWidget* HuntPanel::makeEmptyPage(QAction* minify) {
    auto* start = new QPushButton("Minify");
    start->setObjectName("minifyFromPanel");
    start->setEnabled(minify->isEnabled());
    connect(start, &QPushButton::clicked, minify, &QAction::trigger);
    connect(minify, &QAction::enabledChanged, start, &QWidget::setEnabled);
    QLabel* advice =
        viewers::plainLabel("Minify cuts the model down to the smallest subgraph that still fails.\n"
                            "To hunt by hand, select nodes or a module in the graph and press Test.",
                            viewers::Ink::Muted);
    advice->setAlignment(Qt::AlignCenter);
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->addStretch();
    column->addWidget(advice);
    column->addWidget(start, 0, Qt::AlignHCenter);
    column->addStretch();
    return page;
}

QTreeView* HuntPanel::addList(const QString& name, const QString& title, HuntTable* table) {
    auto* view = new QTreeView;
    view->setObjectName(name);
    view->setAccessibleName(title);
    view->setModel(table);
    view->setRootIsDecorated(false);
    view->setUniformRowHeights(true);
    view->setAllColumnsShowFocus(true);
    view->header()->setStretchLastSection(false);
    for (int column = 0; column < std::ssize(table->columns()); ++column) {
        if (const int width = table->columns()[column].width; width > 0)
            view->setColumnWidth(column, width);
        else
            view->header()->setSectionResizeMode(column, QHeaderView::Stretch);
    }
    m_lists->addWidget(view);
    connect(view, &QTreeView::activated, this, &HuntPanel::selectNodes);
    return view;
}

void HuntPanel::setInView(bool isInView) {
    m_isInView = isInView;
    refresh();
}

HuntPanel::List HuntPanel::list() const {
    return static_cast<List>(m_tabs->currentIndex());
}

void HuntPanel::showList(List list) {
    m_tabs->setCurrentIndex(static_cast<int>(list));
    refresh();
}

void HuntPanel::chooseTrial(int trial) {
    m_followsLatest = trial < 0 || trial == m_trialTable->rowCount() - 1;
    {
        const QScopedValueRollback quiet(m_isRefreshing, true);
        setCurrentRow(*m_trials, trial);
    }
    showList(List::Trials);
}

void HuntPanel::selectNodes() {
    const int trial = currentRow(*m_trials);
    if (list() == List::Trials && trial >= 0 && trial < std::ssize(m_hunt.trials())) {
        m_selection.select(m_hunt.index().originsOf(m_hunt.trials()[trial].nodes()), this);
    } else if (list() == List::Culprits && !m_hunt.culprits().empty()) {
        const std::vector<std::string>& nodes = m_hunt.culprits()[m_hunt.currentCulprit()].nodes;
        m_selection.select({nodes.begin(), nodes.end()}, this);
    }
}

void HuntPanel::refresh() {
    if (!m_isInView || m_isRefreshing)
        return;
    const QScopedValueRollback quiet(m_isRefreshing, true);
    m_trialTable->catchUp();
    m_culpritTable->catchUp();
    m_culprits->viewport()->update();
    const int trialCount = m_trialTable->rowCount();
    const int culpritCount = m_culpritTable->rowCount();
    m_tabs->setTabText(0, trialCount > 0 ? QString("Trials  %1").arg(trialCount) : "Trials");
    m_tabs->setTabText(1, culpritCount > 0 ? QString("Culprits  %1").arg(culpritCount) : "Culprits");
    m_tabs->setTabEnabled(1, culpritCount > 0);
    m_lists->setCurrentIndex(m_tabs->currentIndex());
    // The banner has a result's buttons, for as long as it is about that.
    const bool offersCulprit = list() == List::Culprits && topicOf(m_hunt) != HuntTopic::Result;
    for (QWidget* button : m_handButtons)
        button->setVisible(!offersCulprit);
    for (QWidget* button : m_culpritButtons)
        button->setVisible(offersCulprit);
    const bool isEmpty = trialCount + culpritCount == 0;
    m_pages->setCurrentIndex(isEmpty && m_hunt.phase() == HuntController::Phase::Idle ? 0 : 1);
    m_selectNodes->setEnabled(!isEmpty);

    QStringList notes;
    if (const auto& suspects = m_hunt.state().suspects)
        notes += viewers::displayText(countOf(suspects->size(), "suspect"));
    if (!m_hunt.state().pinned.empty())
        notes += QString("%1 pinned").arg(m_hunt.state().pinned.size());
    m_note->setText(notes.join(" · "));

    if (m_followsLatest)
        setCurrentRow(*m_trials, trialCount - 1);
    setCurrentRow(*m_culprits, culpritCount > 0 ? static_cast<int>(m_hunt.currentCulprit()) : -1);
    m_chart->refresh();
    m_chart->setCurrent(list() == List::Trials ? currentRow(*m_trials) : -1);
    showAccount();
}

void HuntPanel::showAccount() {
    Account account{.body = "The first trial is running."};
    if (const int row = currentRow(*m_culprits); list() == List::Culprits && row >= 0)
        account = describeCulprit(m_hunt.culprits()[row], row + 1);
    else if (const int trial = currentRow(*m_trials); trial >= 0)
        account = describeTrial(m_hunt.trials()[trial], trial + 1, m_hunt);
    // Someone may be reading it while later trials arrive.
    const QString text = account.headline + "\n" + account.body;
    if (std::exchange(m_accountText, text) == text)
        return;
    m_account->setCurrentCharFormat({});
    m_account->setPlainText(text.trimmed());
    QTextCursor headline(m_account->document());
    headline.setPosition(static_cast<int>(account.headline.size()), QTextCursor::KeepAnchor);
    QTextCharFormat bold;
    bold.setFont(viewers::textFont(13, QFont::Bold));
    headline.setCharFormat(bold);
}

} // namespace fxsleuth::app

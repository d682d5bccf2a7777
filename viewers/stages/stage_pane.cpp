#include "viewers/stages/stage_pane.h"

#include "viewers/elision.h"
#include "viewers/graph/graph_controls.h"
#include "viewers/stages/stage_list.h"
#include "viewers/stages/summary_strip.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QSplitter>
#include <QToolButton>

namespace fxsleuth::viewers {
namespace {

constexpr int kMaxBaselineWidth = 110;

QVBoxLayout* makeColumn(QWidget* owner) {
    auto* column = new QVBoxLayout(owner);
    column->setContentsMargins({});
    column->setSpacing(0);
    return column;
}

} // namespace

StagePane::StagePane(SelectionModel& selection, QWidget* title, QWidget* banner)
    : m_view(new ContentView(selection)), m_list(new StageList), m_splitter(new QSplitter),
      m_note(plainLabel({}, Ink::Muted)), m_linkNote(plainLabel()),
      m_graphControls(makeGraphControls(m_view->graph())),
      m_listButton(makePaneButton("showList", "Stages", "Show or hide the list")),
      m_graphButton(makePaneButton("asGraph", "Graph", "Show it as a graph (Ctrl+G)")),
      m_textButton(makePaneButton("asText", "Text", "Show it as text (Ctrl+G)")),
      m_diffButton(makePaneButton("asDiff", "Diff", "Show what was added, removed and rewritten (Ctrl+D)")),
      m_baselineButton(makePaneButton("baseline", {}, "What the stage is compared with")),
      m_changes(new SummaryStrip("changes", "change", m_baselineButton)),
      m_partitions(new SummaryStrip("partitions", "fallback")) {
    m_splitter->addWidget(m_list);
    m_splitter->addWidget(makePage());
    m_splitter->setHandleWidth(1);
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setStretchFactor(1, 1);
    QVBoxLayout* column = makeColumn(this);
    column->addWidget(makeHeader(title));
    column->addWidget(banner);
    column->addWidget(m_splitter, 1);

    connect(m_splitter, &QSplitter::splitterMoved, this, [this] { m_fitsList = false; });
    connect(m_list, &StageList::chosen, this, &StagePane::chooseStage);
    connect(m_view, &ContentView::noteChanged, this, &StagePane::refreshNote);
    connect(m_view, &ContentView::changed, this, [this] {
        refreshControls();
        refreshStrips();
        Q_EMIT changed();
    });
}

QWidget* StagePane::makeHeader(QWidget* title) {
    const auto bind = [this](QToolButton* button, bool PaneLook::* choice, std::optional<bool> value) {
        button->setCheckable(true);
        connect(button, &QToolButton::clicked, this, [this, choice, value](bool isChecked) {
            m_look.*choice = value.value_or(isChecked);
            refresh();
        });
    };
    bind(m_listButton, &PaneLook::showsList, std::nullopt);
    bind(m_graphButton, &PaneLook::showsGraph, true);
    bind(m_textButton, &PaneLook::showsGraph, false);
    bind(m_diffButton, &PaneLook::showsDiff, std::nullopt);
    m_note->setObjectName("paneNote");
    elideWhenShort(*m_note);
    QWidget* header = paneHeader(m_note, {m_graphControls, m_graphButton, m_textButton, m_diffButton});
    auto* row = static_cast<QBoxLayout*>(header->layout());
    row->setContentsMargins(6, 0, 6, 0);
    row->insertWidget(0, title);
    row->insertWidget(1, m_listButton);
    row->insertSpacing(row->indexOf(m_graphButton), 6);
    return header;
}

QWidget* StagePane::makePage() {
    auto* baselines = new QMenu(m_baselineButton);
    for (const bool comparesPanes : {false, true}) {
        QAction* action = baselines->addAction(comparesPanes ? "The other pane" : "The stage before");
        action->setObjectName(comparesPanes ? "againstOtherPane" : "againstStageBefore");
        connect(action, &QAction::triggered, this, [this, comparesPanes] {
            m_look.comparesPanes = comparesPanes;
            refresh();
        });
    }
    m_baselineButton->setMenu(baselines);
    // It gives way to the counts.
    m_baselineButton->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    m_baselineButton->setMinimumWidth(kMaxBaselineWidth / 2);
    m_linkNote->setObjectName("linkNote");
    m_linkNote->setWordWrap(true);
    m_linkNote->setProperty("look", "caution");
    m_linkNote->hide();
    auto* page = new QWidget;
    QVBoxLayout* column = makeColumn(page);
    for (SummaryStrip* strip : {m_changes, m_partitions}) {
        connect(strip, &SummaryStrip::stepped, m_view, &ContentView::step);
        column->addWidget(strip);
    }
    column->addWidget(m_linkNote);
    column->addWidget(m_view, 1);
    return page;
}

void StagePane::setSeries(StageSeries series) {
    if (series == m_series)
        return;
    m_series = std::move(series);
    m_list->setSeries(m_series);
    m_current = findStage(m_series, m_look.stage);
    refresh();
    fitList();
}

void StagePane::setLook(const PaneLook& look) {
    m_look = look;
    m_list->setHidesUnchanged(look.hidesUnchanged);
    m_current = findStage(m_series, m_look.stage);
    refresh();
}

PaneLook StagePane::look() const {
    PaneLook look = m_look;
    look.hidesUnchanged = m_list->hidesUnchanged();
    return look;
}

void StagePane::setCounterpart(SharedStage stage) {
    if (stage == m_counterpart)
        return;
    m_counterpart = std::move(stage);
    refresh();
}

void StagePane::stepStage(int direction) {
    m_list->step(direction);
}

void StagePane::chooseStage(int stage) {
    m_current = stage;
    m_look.stage = nameOfStage(m_series, stage);
    refresh();
}

void StagePane::refresh() {
    if (m_series.stages.empty())
        return;
    ContentRequest request{.stage = currentStage(),
                           .model = m_series.model,
                           .isModel = m_current == 0,
                           .wantsGraph = m_look.showsGraph};
    if (m_look.showsDiff && m_series.kind == StageSeries::Kind::Conversion) {
        request.baseline = m_look.comparesPanes ? m_counterpart : stageBefore(m_series, m_current);
        request.equalsBaseline = !m_look.comparesPanes && !request.stage->changedSomething;
    }
    m_view->request(request);
    refreshControls();
    m_list->setCurrent(m_current);
    refreshStrips();
    refreshNote();
    Q_EMIT changed();
}

void StagePane::refreshControls() {
    const bool hasList = m_series.kind != StageSeries::Kind::ModelAlone;
    m_listButton->setVisible(hasList);
    m_listButton->setText(m_series.kind == StageSeries::Kind::Pages ? "List" : "Stages");
    m_listButton->setChecked(m_look.showsList);
    m_list->setVisible(hasList && m_look.showsList);
    m_graphControls->setVisible(m_view->showsGraph());
    m_graphButton->setChecked(m_look.showsGraph);
    m_textButton->setChecked(!m_look.showsGraph);
    m_diffButton->setVisible(m_series.kind == StageSeries::Kind::Conversion);
    m_diffButton->setChecked(m_look.showsDiff);
}

void StagePane::refreshStrips() {
    const StageContent& content = m_view->content();
    const ContentRequest& shown = m_view->shown();
    const auto stopCount = static_cast<int>(content.stops.size());
    if (m_look.showsDiff && m_series.kind == StageSeries::Kind::Conversion) {
        const QString name = m_look.comparesPanes ? "the other pane"
                             : shown.baseline     ? displayText(shown.baseline->name)
                                                  : "the stage before";
        m_baselineButton->setText(
            "against " +
            fontMetrics().elidedText(name, Qt::ElideMiddle, kMaxBaselineWidth).replace('&', "&&") + " ▾");
        m_changes->present(content.changes    ? summarise(*content.changes)
                           : m_view->isBusy() ? Summary()
                                              : Summary{.text = "No earlier stage has this form"});
        m_changes->setPosition(m_view->currentStop(), content.changes ? stopCount : 0);
    } else {
        m_changes->hide();
    }
    if (content.delegation.partitionSizes.empty())
        m_partitions->hide();
    else
        m_partitions->present(summarise(content.delegation));
    m_partitions->setPosition(m_view->currentStop(), content.changes ? 0 : stopCount);

    QString note = shown.stage ? displayText(shown.stage->note) : QString();
    if (shown.stage && shown.wantsGraph && !shown.givesGraph())
        note = shown.stage->graph ? "the other pane's stage exists only as text" : "this exists only as text";
    m_linkNote->setText(note.left(1).toUpper() + note.mid(1));
    m_linkNote->setVisible(!note.isEmpty());
}

void StagePane::refreshNote() {
    const bool namesStage = m_series.kind != StageSeries::Kind::ModelAlone && currentStage();
    m_note->setText((namesStage ? displayText(currentStage()->name) + " · " : "") + m_view->note());
    m_note->setToolTip(plainToolTip(m_note->text()));
}

void StagePane::resizeEvent(QResizeEvent*) {
    fitList();
}

void StagePane::fitList() {
    if (!m_fitsList)
        return;
    const int listWidth = std::min(m_list->widthNeeded(), width() / 3);
    m_splitter->setSizes({listWidth, std::max(width() - listWidth, 1)});
}

} // namespace fxsleuth::viewers

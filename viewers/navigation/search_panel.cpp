#include "viewers/navigation/search_panel.h"

#include "viewers/navigation/rich_text.h"
#include "viewers/navigation/row_list.h"
#include "viewers/navigation/search_text.h"
#include "viewers/stages/listing.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTextBrowser>

namespace fxsleuth::viewers {
namespace {

constexpr std::chrono::milliseconds kTypingPause(60);

/// The entries of the list of scopes; one for each stage follows.
enum Scope { kModelOnly, kEverything, kFirstStage };

} // namespace

SearchPanel::SearchPanel(SelectionModel& selection)
    : m_selection(selection), m_field(new QLineEdit), m_scope(new QComboBox),
      m_count(plainLabel({}, Ink::Muted)), m_selectAll(new QPushButton("Select all")),
      m_help(new QTextBrowser) {
    m_list = new RowList(
        "findResults", "Results of the search",
        {.height = kHitHeight,
         .text = [this](int row) { return textOfHit(*m_result, row, "  "); },
         .toolTip = [this](int row) { return textOfHit(*m_result, row, "\n"); },
         .paint = [this](QPainter& painter, QRect area, int row) { paintHit(painter, area, *m_result, row); },
         .choose = [this](int row) { choose(row); },
         .showMenu = [this](QPoint point) { Q_EMIT m_selection.menuRequested(point); }});
    m_field->setObjectName("findText");
    m_field->setAccessibleName("What to find");
    m_field->setPlaceholderText("Name, operator, module, shape…");
    m_field->setClearButtonEnabled(true);
    m_field->setMaxLength(1000);
    m_field->installEventFilter(this);
    m_scope->setObjectName("findScope");
    m_scope->setAccessibleName("Where to search");
    m_scope->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_count->setObjectName("findCount");
    m_count->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_selectAll->setObjectName("selectHits");
    m_help->setObjectName("findHelp");
    m_help->setAccessibleName("How to search");
    m_help->setOpenLinks(false);
    m_help->setFrameShape(QFrame::NoFrame);
    m_help->document()->setDocumentMargin(8);
    for (QWidget* page : std::initializer_list<QWidget*>{m_list, m_help})
        page->setMinimumHeight(kHitHeight);

    auto* controls = new QGridLayout;
    controls->setContentsMargins(6, 6, 6, 4);
    controls->setSpacing(4);
    controls->addWidget(m_field, 0, 0, 1, 2);
    controls->addWidget(m_scope, 1, 0, 1, 2);
    controls->addWidget(m_count, 2, 0);
    controls->addWidget(m_selectAll, 2, 1);
    controls->setColumnStretch(0, 1);
    m_count->setIndent(4);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(controls);
    column->addWidget(m_list, 1);
    column->addWidget(m_help, 1);

    m_pause.setSingleShot(true);
    m_pause.setInterval(kTypingPause);
    connect(&m_pause, &QTimer::timeout, this, [this] { invalidate(); });
    connect(m_field, &QLineEdit::textChanged, this, [this] {
        m_job.drop();
        m_pendingStep = 0;
        m_pause.start();
    });
    connect(m_scope, &QComboBox::currentTextChanged, this, [this](const QString& text) {
        m_chosenScope = text;
        invalidate();
    });
    connect(m_selectAll, &QPushButton::clicked, this,
            [this] { m_selection.select(m_result->origins, this); });
    connect(m_help, &QTextBrowser::anchorClicked, this, [this](const QUrl& address) {
        if (address.toString() == "stages")
            m_scope->setCurrentIndex(kEverything);
        else
            setQuery(exampleAt(address));
    });
    onThemeChange(this, [this] { showHelp(); });
    setStages({});
    present(nullptr);
}

void SearchPanel::setModel(std::shared_ptr<const IndexedGraph> model) {
    m_haystack.model = std::move(model);
    m_pendingStep = 0;
    m_job.drop();
    present(nullptr);
    setStages({});
    invalidate();
}

void SearchPanel::setStages(const std::vector<Stage>& stages) {
    const bool wasInStages = m_scope->currentIndex() > kModelOnly;
    std::vector<Stage> kept;
    const QSignalBlocker blocker(m_scope);
    m_scope->clear();
    m_scope->addItems({"In the model", "In the model and all stages"});
    for (const Stage& stage : stages) {
        kept.push_back(stage.graph ? Stage{.name = stage.name, .graph = stage.graph, .note = stage.note}
                                   : stage);
        m_scope->addItem(QString("In stage %1: %2").arg(kept.size()).arg(displayText(stage.name)));
    }
    m_haystack.stages = std::make_shared<const std::vector<Stage>>(std::move(kept));
    m_scope->setCurrentIndex(std::max<int>(m_scope->findText(m_chosenScope), kModelOnly));
    m_scope->setVisible(!stages.empty());
    if (wasInStages || m_scope->currentIndex() > kModelOnly) {
        // The old hits name their stages by position.
        m_job.drop();
        present(nullptr);
        invalidate();
    }
    showHelp();
}

void SearchPanel::setQuery(const QString& text) {
    m_field->setText(text);
    m_field->setFocus();
}

void SearchPanel::beginTyping() {
    m_field->setFocus();
    m_field->selectAll();
}

void SearchPanel::suspend() {
    setInView(false);
    m_job.drop();
    present(nullptr);
    invalidate();
}

void SearchPanel::step(int direction) {
    m_pendingStep = isBusy() ? direction : 0;
    const int count = m_list->rowCount();
    if (isBusy() || count == 0)
        return;
    const int from = m_list->currentRow() < 0 && direction < 0 ? 0 : m_list->currentRow();
    m_list->showRow((from + direction + count) % count);
    choose(m_list->currentRow());
}

bool SearchPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::KeyPress)
        return false;
    const auto* press = static_cast<QKeyEvent*>(event);
    switch (press->key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter: step(press->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1); return true;
    case Qt::Key_Down: step(1); return true;
    case Qt::Key_Up: step(-1); return true;
    case Qt::Key_Escape: m_field->clear(); return true;
    default: return false;
    }
}

void SearchPanel::refresh() {
    m_pause.stop();
    if (!m_haystack.model || m_field->text().trimmed().isEmpty()) {
        m_job.drop();
        present(nullptr);
        return;
    }
    Haystack haystack = m_haystack;
    const int scope = m_scope->currentIndex();
    haystack.includesModel = scope < kFirstStage;
    for (int stage = 0; stage < static_cast<int>(haystack.stages->size()); ++stage) {
        if (scope == kEverything || scope == kFirstStage + stage)
            haystack.includedStages.push_back(stage);
    }
    m_job.start(
        [this, haystack, text = m_field->text().toStdString()](const BackgroundJob::Context& job) {
            const Query query = parseQuery(text);
            const auto result = query.empty()
                                    ? nullptr
                                    : std::make_shared<const SearchResult>(search(query, haystack, job.stop));
            return [this, result] {
                present(result);
                if (m_pendingStep != 0)
                    step(m_pendingStep);
            };
        },
        [this](const QString& problem) { present(nullptr, problem); });
    showCount();
}

void SearchPanel::present(std::shared_ptr<const SearchResult> result, const QString& problem) {
    m_list->setRowCount(0);
    m_result = std::move(result);
    m_problem = problem;
    m_list->setRowCount(m_result ? static_cast<int>(m_result->hits.size()) : 0);
    m_list->setVisible(m_list->rowCount() > 0);
    m_help->setVisible(m_list->rowCount() == 0);
    m_selectAll->setVisible(m_result && !m_result->origins.empty());
    showCount();
    showHelp();
    if (m_result || !m_selection.marks().matches.empty())
        m_selection.mark(&Marks::matches, m_result ? m_result->origins : OriginSet());
}

void SearchPanel::showCount() {
    const int count = m_list->rowCount();
    const int row = m_list->currentRow();
    m_count->setText(m_job.isRunning() ? "Searching…"
                     : row >= 0        ? QString("%1 of %2").arg(row + 1).arg(count)
                                       : QString("%1 found").arg(count));
    m_count->setVisible(m_result || m_job.isRunning());
}

void SearchPanel::showHelp() {
    using namespace rich;
    if (m_list->rowCount() > 0)
        return;
    QString html;
    if (!m_problem.isEmpty())
        html += "<p>" + span(m_problem.toStdString(), colors().failure) + "</p>";
    else if (m_result && m_scope->currentIndex() == kModelOnly && !m_haystack.stages->empty())
        html += "<p>Nothing in the model matches. <a href='stages'>Search the stages too</a></p>";
    else if (m_result)
        html += "<p>Nothing matches.</p>";
    m_help->setHtml(html + searchHelp());
}

void SearchPanel::choose(int row) {
    const std::shared_ptr<const SearchResult> result = m_result;
    const Hit& hit = result->hits[row];
    Pick pick{.graph = result->haystack.model->shared()};
    if (hit.stage != Hit::kModel) {
        const Stage& stage = result->haystack.stages->at(hit.stage);
        pick = {.graph = stage.graph, .stage = labelOf(stage)};
        Q_EMIT stageRequested(hit.stage);
    }
    // A weight stands for all of its readers, unless nothing links them to the model.
    if (hit.owner != nullptr && (hit.node != nullptr || hit.origins.empty()))
        pick.nodes = {hit.owner->name};
    else
        pick = {};
    m_selection.select({hit.origins.begin(), hit.origins.end()}, this, std::move(pick));
    showCount();
}

} // namespace fxsleuth::viewers

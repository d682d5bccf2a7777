#include "viewers/navigation/details_panel.h"

#include "core/support/overloaded.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QTextBrowser>

namespace fxsleuth::viewers {
namespace {

/// Up to here, indexing takes a few milliseconds, and the page may as well appear with the click.
constexpr size_t kMaxNodesAtOnce = 2000;
constexpr int kMinWidthOfColumns = 800;

} // namespace

DetailsPanel::DetailsPanel(SelectionModel& selection, QWidget* parent)
    : LazyPanel(parent), m_selection(selection), m_text(new QTextBrowser) {
    m_text->setObjectName("details");
    m_text->setAccessibleName("Details");
    m_text->setPlaceholderText("Open a model to see its inputs, weights and operators.");
    m_text->setOpenLinks(false);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setFont(codeFont(12));
    m_text->document()->setDocumentMargin(8);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_text);
    connect(m_text, &QTextBrowser::anchorClicked, this, &DetailsPanel::follow);
    connect(&selection, &SelectionModel::selectionChanged, this, [this] { invalidate(); });
    onThemeChange(this, [this] { invalidate(); });
}

void DetailsPanel::setModel(std::shared_ptr<const IndexedGraph> model, bool hasActivations) {
    m_model = std::move(model);
    m_hasActivations = hasActivations;
    m_stage.reset();
    m_job.drop();
    present({});
    invalidate();
}

void DetailsPanel::resizeEvent(QResizeEvent* /*event*/) {
    const bool wasWide = std::exchange(m_isWide, width() >= kMinWidthOfColumns);
    if (wasWide != m_isWide)
        invalidate();
}

void DetailsPanel::refresh() {
    if (!m_model)
        return;
    DetailsRequest request{.model = m_model,
                           .selected = m_selection.selected(),
                           .isWide = m_isWide,
                           .hasActivations = m_hasActivations};
    size_t nodeCount = m_model->graph().nodes.size();
    if (const Pick& pick = m_selection.pick(); pick.graph && pick.graph.get() != &m_model->graph()) {
        if (!m_stage || m_stage->shared() != pick.graph)
            m_stage = std::make_shared<IndexedGraph>(pick.graph);
        request.stage = m_stage;
        request.picked = pick.nodes;
        nodeCount += pick.graph->nodes.size();
        request.stageLabel = pick.stage;
    }
    const auto showError = [this](const QString& message) { m_text->setPlainText(message); };
    if (nodeCount > kMaxNodesAtOnce) {
        m_job.start(
            [this, request = std::move(request)](const BackgroundJob::Context&) {
                return [this, page = makeDetailsPage(request)] { present(page); };
            },
            showError);
        return;
    }
    m_job.drop();
    try {
        present(makeDetailsPage(request));
    } catch (const std::exception& error) {
        showError(QString::fromUtf8(error.what()));
    }
}

void DetailsPanel::present(DetailsPage page) {
    m_links = std::move(page.links);
    m_text->setHtml(page.html);
}

void DetailsPanel::follow(const QUrl& address) {
    // A copy, since following it replaces the page.
    const DetailsPage::Link link = m_links.at(address.toString().toUInt());
    std::visit(Overloaded{
                   [&](const DetailsPage::Select& to) { m_selection.select(to.origins, this, to.pick); },
                   [&](const DetailsPage::Inspect& to) { Q_EMIT tensorRequested(to.value); },
                   [&](const DetailsPage::ShowSource& to) { Q_EMIT sourceRequested(to.origin, to.frame); },
                   [&](const DetailsPage::FindOperator& to) { Q_EMIT operatorRequested(to.op); },
               },
               link);
}

} // namespace fxsleuth::viewers

#include "viewers/stages/content_view.h"

#include "viewers/graph/graph_view.h"
#include "viewers/stages/listing_view.h"

namespace fxsleuth::viewers {
namespace {

/// Work that ends sooner is not announced, which would only flicker.
constexpr std::chrono::milliseconds kPatience(200);

} // namespace

ContentView::ContentView(SelectionModel& selection)
    : m_selection(selection), m_graph(new GraphView(selection)), m_listing(new ListingView(selection)) {
    addWidget(m_graph);
    addWidget(m_listing);
    setCurrentWidget(m_listing);
    m_patience.setSingleShot(true);
    m_patience.setInterval(kPatience);
    connect(&m_patience, &QTimer::timeout, this, &ContentView::noteChanged);
    connect(m_graph, &GraphView::noteChanged, this, &ContentView::noteChanged);
    connect(m_listing, &ListingView::noteChanged, this, &ContentView::noteChanged);
}

bool ContentView::isBusy() const {
    return m_job.isRunning() || m_graph->isBusy();
}

bool ContentView::showsGraph() const {
    return currentWidget() == m_graph;
}

QString ContentView::note() const {
    if (m_job.isRunning() && !m_patience.isActive())
        return m_requested.baseline ? "comparing…" : "preparing…";
    if (!m_problem.isEmpty())
        return m_problem;
    return showsGraph() ? m_graph->note() : m_listing->note();
}

void ContentView::request(const ContentRequest& request) {
    if (request == m_requested)
        return;
    m_requested = request;
    m_problem.clear();
    m_job.drop();
    if (request.isModel && request.givesGraph() && !request.baseline) {
        present(request, prepareContent(request));
        return;
    }
    // Another model's names would link to the wrong nodes.
    if (request.model != m_shown.model)
        present({.model = request.model}, {});
    m_patience.start();
    m_job.start(
        [this, request](const BackgroundJob::Context& job) {
            return
                [this, request, content = std::make_shared<StageContent>(prepareContent(request, job.stop))] {
                    present(request, std::move(*content));
                };
        },
        [this, request](const QString& cause) {
            m_problem = "Cannot show this stage: " + cause;
            present({.model = request.model}, {});
        });
}

void ContentView::present(const ContentRequest& request, StageContent content) {
    m_shown = request;
    m_content = std::move(content);
    m_currentStop = -1;
    const bool hadFocus = currentWidget()->hasFocus();
    setCurrentWidget(m_content.tree ? static_cast<QWidget*>(m_graph) : m_listing);
    setFocusProxy(currentWidget());
    if (hadFocus)
        setFocus();
    if (m_content.tree)
        presentGraph(std::move(m_content.tree));
    else
        presentListing(std::move(m_content.listing));
    Q_EMIT changed();
    Q_EMIT noteChanged();
}

void ContentView::presentGraph(std::shared_ptr<const ModuleTree> tree) {
    const bool keepsPlace = std::exchange(m_modelInGraph, m_shown.model).lock() == m_shown.model;
    if (tree != m_tree) {
        m_graph->setTree(tree, {.keepsPlace = keepsPlace, .stage = labelOf(*m_shown.stage)});
        // Freeing a large graph takes about as long as copying it.
        m_disposal.start(
            [old = std::exchange(m_tree, std::move(tree))](const BackgroundJob::Context&) { return [] {}; },
            {});
    }
    applyTints();
}

void ContentView::presentListing(Listing listing) {
    const bool keepsPlace = std::exchange(m_modelInListing, m_shown.model).lock() == m_shown.model;
    m_listing->setListing(std::move(listing), keepsPlace);
    // The hidden graph must not keep a closed model in memory.
    if (m_tree && m_modelInGraph.lock() != m_shown.model) {
        m_tree.reset();
        m_graph->setTree(std::make_shared<const ModuleTree>(std::make_shared<const Graph>()));
    }
    const auto isInView = [&](const Stop& stop) {
        return m_listing->viewport()->rect().intersects(m_listing->rectOf(stop.firstRow) |
                                                        m_listing->rectOf(stop.lastRow));
    };
    if (m_content.changes && !m_content.stops.empty() && m_listing->selectedRows().empty() &&
        std::ranges::none_of(m_content.stops, isInView))
        m_listing->reveal(m_content.stops.front().firstRow);
}

void ContentView::setModelTints(const Tints& tints) {
    if (tints == m_modelTints)
        return;
    m_modelTints = tints;
    if (showsGraph())
        applyTints();
}

void ContentView::applyTints() {
    m_graph->setTints(m_tree == m_shown.model && m_content.tints.empty() ? m_modelTints : m_content.tints);
}

void ContentView::step(int direction) {
    const auto count = static_cast<int>(m_content.stops.size());
    if (count == 0)
        return;
    m_currentStop =
        m_currentStop < 0 && direction < 0 ? count - 1 : (m_currentStop + direction + count) % count;
    const Stop& stop = m_content.stops[m_currentStop];
    if (!showsGraph()) {
        m_listing->pickRows(stop.firstRow, stop.lastRow);
    } else if (const ItemId item = m_tree->itemOfNode(stop.node); item != kNoItem) {
        m_selection.select(m_tree->originsUnder(item), nullptr,
                           {{m_tree, &m_tree->graph()}, {stop.node}, labelOf(*m_shown.stage)});
    }
    Q_EMIT changed();
}

} // namespace fxsleuth::viewers

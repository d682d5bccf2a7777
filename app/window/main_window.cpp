#include "app/window/main_window.h"

#include "app/window/banner_stack.h"
#include "app/window/tool_bar.h"
#include "core/support/installation.h"
#include "viewers/details_panel.h"
#include "viewers/graph_view.h"
#include "viewers/stage_pane.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QPushButton>
#include <QShortcut>
#include <QSplitter>
#include <QStackedWidget>

namespace fxsleuth::app {
namespace {

constexpr QSize kInitialSize(1440, 900);

fs::path toPath(const QString& text) {
    return QFile::encodeName(text).toStdString();
}

/// Empty unless exactly one local file is on offer.
QString droppedFile(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.size() == 1 ? urls.front().toLocalFile() : QString();
}

QSplitter* split(Qt::Orientation orientation, QWidget* first, QWidget* second, int firstPercent) {
    auto* splitter = new QSplitter(orientation);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    // Sizes beyond the room that there is count as shares of it.
    splitter->setSizes({100 * firstPercent, 100 * (100 - firstPercent)});
    return splitter;
}

} // namespace

MainWindow::MainWindow(const minifier::HuntSettings& settings)
    : m_session(settings), m_graph(new viewers::GraphView(m_selection)),
      m_stages(new viewers::StagePane(m_selection)), m_details(new viewers::DetailsPanel(m_selection)),
      m_pages(new QStackedWidget) {
    setWindowTitle("fxsleuth");
    setWindowIcon(QIcon(QString::fromStdString(installation::resource("icons/fxsleuth.svg").string())));
    setAcceptDrops(true);
    resize(kInitialSize);

    auto* toolBar = new ToolBar(m_session);
    addToolBar(toolBar);
    auto* banners = new BannerStack(m_session);
    m_pages->addWidget(makeWelcomePage());
    m_pages->addWidget(makeModelPage());
    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(banners);
    column->addWidget(m_pages, 1);
    m_pages->setFocus();

    connect(new QShortcut(QKeySequence("Ctrl+Q"), this), &QShortcut::activated, this, &QWidget::close);
    connect(toolBar, &ToolBar::openRequested, this, &MainWindow::askForModel);
    connect(toolBar, &ToolBar::compareRequested, this, &MainWindow::askForArtifact);
    connect(banners, &BannerStack::exportRequested, this, &MainWindow::askForExportFolder);
    connect(&m_session, &Session::shownModelChanged, this, &MainWindow::showModel);
    connect(&m_session, &Session::conversionChanged, this, &MainWindow::showStages);
    connect(&m_session, &Session::verdictChanged, this, &MainWindow::showBlame);
}

bool MainWindow::isBusy() const {
    return m_session.isBusy() || m_graph->isBusy() || m_stages->isBusy();
}

QWidget* MainWindow::makeWelcomePage() {
    auto* logo = new QLabel;
    logo->setPixmap(windowIcon().pixmap(88));
    QLabel* title = viewers::plainLabel("Find the operator that breaks your conversion");
    title->setFont(viewers::textFont(24, QFont::Medium));
    QLabel* advice = viewers::plainLabel("Save your model from PyTorch, then open the file or drop it here.",
                                         viewers::colors::kMuted);
    advice->setFont(viewers::textFont(15));
    QLabel* code = viewers::plainLabel(
        "torch.export.save(torch.export.export(model.eval(), example_inputs), \"model.pt2\")");
    code->setFont(viewers::codeFont(13));
    code->setStyleSheet(
        "QLabel { background: white; border: 1px solid #d5dae2; border-radius: 6px; padding: 12px; }");
    code->setTextInteractionFlags(Qt::TextSelectableByMouse);

    auto* open = new QPushButton("Open a .pt2 file…");
    open->setProperty("primary", true);
    connect(open, &QPushButton::clicked, this, &MainWindow::askForModel);
    auto* example = new QPushButton("Try an example that fails");
    example->setObjectName("openExample");
    connect(example, &QPushButton::clicked, this,
            [this] { m_session.open(installation::resource("examples/zeta_net.pt2")); });
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(open);
    buttons->addWidget(example);
    buttons->addStretch();

    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setSpacing(16);
    column->addStretch(2);
    for (QLabel* label : {logo, title, advice, code})
        column->addWidget(label, 0, Qt::AlignHCenter);
    column->addLayout(buttons);
    column->addStretch(3);
    return page;
}

QWidget* MainWindow::makeModelPage() {
    return split(Qt::Horizontal, viewers::makeGraphPane("Graph", m_graph),
                 split(Qt::Vertical, m_stages, m_details, 66), 35);
}

void MainWindow::showModel() {
    const std::shared_ptr<const viewers::ModuleTree>& tree = m_session.shown()->tree;
    setWindowTitle(viewers::displayText(m_session.wholeModel()->path.filename().string()) + " – fxsleuth");
    m_pages->setCurrentIndex(1);
    m_selection.blame({});
    m_selection.select({});
    m_graph->setTree(tree);
    m_details->setGraph({tree, &tree->graph()});
    m_graph->setFocus();
}

void MainWindow::showStages() {
    const Document& document = *m_session.shown();
    if (document.artifact) {
        m_stages->setPages(document.pages);
        return;
    }
    std::vector<Stage> stages{{.name = "exported", .graph = {document.tree, &document.tree->graph()}}};
    std::string failedStage;
    if (const std::optional<Conversion>& conversion = document.conversion) {
        stages.insert(stages.end(), conversion->stages.begin(), conversion->stages.end());
        if (conversion->failure)
            failedStage = conversion->failure->stage;
    }
    m_stages->setStages(std::move(stages), failedStage);
}

/// Marks and selects the nodes that the verdict names. If it names none, selects those that the minifier
/// found.
void MainWindow::showBlame() {
    const std::optional<Verdict>& verdict = m_session.shown()->verdict;
    viewers::OriginSet blamed;
    if (verdict && verdict->failure)
        blamed.insert(verdict->failure->nodes.begin(), verdict->failure->nodes.end());
    m_selection.blame(blamed);
    if (blamed.empty() && verdict && m_session.result() != nullptr) {
        const std::vector<std::string>& culprit = m_session.result()->culprits.front().nodes;
        m_selection.select({culprit.begin(), culprit.end()});
    } else if (!blamed.empty()) {
        m_selection.select(blamed);
    }
}

QFileDialog* MainWindow::makeDialog(const QString& title, QFileDialog::FileMode mode) {
    auto* dialog = new QFileDialog(this, title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    return dialog;
}

void MainWindow::askForModel() {
    QFileDialog* dialog = makeDialog("Open a model", QFileDialog::ExistingFile);
    dialog->setNameFilters({"Models (*.pt2 *.tflite *.circle *.pte)", "All files (*)"});
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& file) { m_session.open(toPath(file)); });
    dialog->open();
}

void MainWindow::askForArtifact() {
    QFileDialog* dialog = makeDialog("Compare an artifact with the model", QFileDialog::ExistingFile);
    dialog->setNameFilters({"Artifacts (*.tflite *.circle *.pte *.onnx)", "All files (*)"});
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& file) { m_session.compareWith(toPath(file)); });
    dialog->open();
}

void MainWindow::askForExportFolder() {
    QFileDialog* dialog = makeDialog("Export the repro to a folder", QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    dialog->setLabelText(QFileDialog::Accept, "Export");
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& folder) { m_session.exportResult(toPath(folder)); });
    dialog->open();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFile(*event).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    m_session.open(toPath(droppedFile(*event)));
}

} // namespace fxsleuth::app

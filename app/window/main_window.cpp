#include "app/window/main_window.h"

#include "app/window/banner_stack.h"
#include "app/window/desktop/desktop_feature.h"
#include "app/window/find/find_feature.h"
#include "app/window/hunt/hunt_feature.h"
#include "app/window/numbers/numbers_feature.h"
#include "app/window/stages/stages_feature.h"
#include "app/window/tool_bar.h"
#include "core/support/installation.h"
#include "viewers/theme.h"

#include <QAction>

namespace fxsleuth::app {
namespace {

constexpr QSize kInitialSize(1440, 900);

} // namespace

MainWindow::MainWindow(const minifier::HuntSettings& settings) : m_workbench(*this, settings) {
    setWindowTitle("fxsleuth");
    setWindowIcon(QIcon(fromPath(installation::resource("icons/fxsleuth.svg"))));
    resize(kInitialSize);

    auto* toolBar = new ToolBar(session());
    addToolBar(toolBar);
    auto* banners = new BannerStack(session());
    m_workbench.addBanner(banners);
    for (const auto make :
         {makeStagesFeature, makeFindFeature, makeNumbersFeature, makeHuntFeature, makeDesktopFeature})
        m_workbench.addFeature(make(m_workbench));
    m_workbench.addAction(Workbench::Menu::File, {.name = "quit", .text = "&Quit", .shortcut = {"Ctrl+Q"}},
                          [this] { close(); });

    connect(toolBar, &ToolBar::openRequested, findChild<QAction*>("openFile"), &QAction::trigger);
    connect(toolBar, &ToolBar::compareRequested, this, [this] {
        m_workbench.askForPath({.title = "Compare an artifact with the model",
                                .filters = {"Artifacts (*.tflite *.circle *.pte *.onnx)", "All files (*)"}},
                               [this](const fs::path& file) { session().compareWith(file); });
    });
    connect(banners, &BannerStack::exportRequested, this, [this] {
        m_workbench.askForPath(
            {.kind = Workbench::PathRequest::Kind::Folder, .title = "Export the repro to a folder"},
            [this](const fs::path& folder) { session().exportResult(folder); });
    });
    connect(&session(), &Session::shownModelChanged, this, [this] {
        setWindowTitle(viewers::displayText(session().wholeModel()->path.filename().string()) +
                       " – fxsleuth");
    });
    connect(&session(), &Session::verdictChanged, this, &MainWindow::showBlame);
}

/// Widgets outlive the workbench that they refer to, so they must fall silent first.
MainWindow::~MainWindow() {
    hide();
    for (QWidget* widget : findChildren<QWidget*>())
        widget->blockSignals(true);
}

/// Marks and selects the nodes that the verdict names. If it names none, selects those that the minifier
/// found.
void MainWindow::showBlame() {
    const std::optional<Verdict>& verdict = session().shown()->verdict;
    viewers::OriginSet blamed;
    if (verdict && verdict->failure)
        blamed.insert(verdict->failure->nodes.begin(), verdict->failure->nodes.end());
    m_workbench.selection().blame(blamed);
    if (blamed.empty() && verdict && session().result() != nullptr) {
        const std::vector<std::string>& culprit = session().result()->culprits.front().nodes;
        m_workbench.selection().select({culprit.begin(), culprit.end()});
    } else if (!blamed.empty() && m_workbench.selection().selected().empty()) {
        m_workbench.selection().select(blamed);
    }
}

} // namespace fxsleuth::app

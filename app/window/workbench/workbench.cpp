#include "app/window/workbench/workbench.h"

#include "app/window/workbench/banner.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QFileDialog>
#include <QMainWindow>
#include <QMenuBar>
#include <QStandardPaths>
#include <QToolBar>

namespace fxsleuth::app {
namespace {

constexpr int kLeftPanelWidth = 264;
constexpr double kBottomPanelShare = 0.245;

fs::path preferencesFile() {
    const QString folder = QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation);
    return isUnattended() ? fs::path() : toPath(folder) / "fxsleuth/window.json";
}

} // namespace

bool isUnattended() {
    return qApp->property("forgetful").toBool();
}

Workbench::Workbench(QMainWindow& window, minifier::HuntSettings settings)
    : m_window(window), m_session(std::move(settings)), m_selectionMenu(new QMenu(&window)),
      m_toolBar(window.addToolBar("Tool bar")), m_banners(new QVBoxLayout), m_column(new QVBoxLayout),
      m_preferences(addPreferencesBanner()) {
    for (const char* title : {"&File", "&View", "&Go", "&Convert", "&Numbers", "H&unt", "&Help"})
        m_menus.push_back(window.menuBar()->addMenu(title));
    m_panelMenu = menu(Menu::View).addMenu("&Panels");
    m_selectionMenu->setObjectName("selectionMenu");
    m_toolBar->setObjectName("toolBar");
    m_toolBar->setMovable(false);
    m_toolBar->toggleViewAction()->setVisible(false);

    window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks |
                          QMainWindow::GroupedDragging);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setCentralWidget(new QWidget);
    window.centralWidget()->setLayout(m_column);
    m_column->setContentsMargins({});
    m_column->setSpacing(0);
    m_column->addLayout(m_banners);
    m_preferences.keepIn(preferencesFile());

    connect(&m_session, &Session::shownModelChanged, this, &Workbench::showModelPage);
    connect(&m_session, &Session::stateChanged, this, &Workbench::refreshActions);
    connect(&m_selection, &viewers::SelectionModel::selectionChanged, this, &Workbench::refreshActions);
    connect(&m_selection, &viewers::SelectionModel::menuRequested, this,
            [this](QPoint point) { m_selectionMenu->popup(point); });
}

bool Workbench::isBusy() const {
    return m_session.isBusy() || std::ranges::any_of(m_features, &Feature::isBusy);
}

QAction* Workbench::addAction(Menu where, const ActionSpec& spec, const std::function<void()>& act) {
    auto* action = new QAction(spec.text, &m_window);
    action->setObjectName(spec.name);
    action->setShortcut(spec.shortcut);
    connect(action, &QAction::triggered, this, act);
    menu(where).addAction(action);
    if (spec.actsOnSelection)
        m_selectionMenu->addAction(action);
    if (spec.isEnabled) {
        action->setEnabled(spec.isEnabled());
        m_conditions.emplace_back(action, spec.isEnabled);
    }
    return action;
}

void Workbench::refreshActions() {
    for (const auto& [action, isEnabled] : m_conditions)
        action->setEnabled(isEnabled());
}

void Workbench::addBanner(QWidget* banner) {
    m_banners->addWidget(banner);
}

/// They have a banner of their own, as the common one is cleared by the file that opens at the start.
Preferences::TroubleHandler Workbench::addPreferencesBanner() {
    auto* banner = new Banner("preferences");
    banner->addButton("dismissPreferences", "Dismiss", [banner] { banner->hide(); });
    addBanner(banner);
    return [banner](const QString& text) { banner->present({Banner::Tone::Warning, "Preferences", text}); };
}

QDockWidget* Workbench::addPanel(const QString& name, const QString& title, Side side, QWidget* content) {
    auto* panel = new QDockWidget(title, &m_window);
    panel->setObjectName(name);
    panel->setWidget(content);
    m_window.addDockWidget(side == Side::Left ? Qt::LeftDockWidgetArea : Qt::BottomDockWidgetArea, panel);
    std::vector<QDockWidget*>& neighbours = m_panels[side];
    if (!neighbours.empty())
        m_window.tabifyDockWidget(neighbours.back(), panel);
    neighbours.push_back(panel);
    panel->hide();
    connect(panel, &QDockWidget::visibilityChanged, this, &Workbench::refreshPanelTitles,
            Qt::QueuedConnection);
    connect(panel, &QDockWidget::topLevelChanged, this, &Workbench::refreshPanelTitles, Qt::QueuedConnection);
    connect(panel, &QDockWidget::dockLocationChanged, this, &Workbench::refreshPanelTitles,
            Qt::QueuedConnection);
    m_panelMenu->addAction(panel->toggleViewAction());
    return panel;
}

/// A tab names its panel and drags it, so a title bar beneath it would only take room.
void Workbench::refreshPanelTitles() {
    for (QDockWidget* panel : m_window.findChildren<QDockWidget*>()) {
        const bool hasTab = !panel->isFloating() &&
                            !std::ranges::all_of(m_window.tabifiedDockWidgets(panel), &QWidget::isHidden);
        QWidget* blank = panel->titleBarWidget();
        if (hasTab != (blank != nullptr)) {
            panel->setTitleBarWidget(hasTab ? new QWidget : nullptr);
            delete blank;
        }
    }
}

void Workbench::showPanel(const QString& name) {
    auto* panel = m_window.findChild<QDockWidget*>(name);
    const bool opensLeftSide = m_window.dockWidgetArea(panel) == Qt::LeftDockWidgetArea &&
                               std::ranges::all_of(m_panels[Side::Left], &QWidget::isHidden);
    panel->show();
    panel->raise();
    if (opensLeftSide)
        m_window.resizeDocks({panel}, {kLeftPanelWidth}, Qt::Horizontal);
}

void Workbench::setWelcomePage(QWidget* page) {
    m_welcomePage = page;
    m_column->addWidget(page, 1);
}

void Workbench::setModelPage(QWidget* page) {
    m_modelPage = page;
    m_column->addWidget(page, 1);
    page->hide();
}

void Workbench::showModelPage() {
    if (m_modelPage->isHidden()) {
        m_welcomePage->hide();
        m_modelPage->show();
        const std::vector<QDockWidget*>& panels = m_panels[Side::Bottom];
        std::ranges::for_each(panels, &QWidget::show);
        panels.front()->raise();
        m_window.resizeDocks({panels.front()}, {static_cast<int>(m_window.height() * kBottomPanelShare)},
                             Qt::Vertical);
        refreshPanelTitles();
    }
    m_selection.blame({});
    m_selection.select({});
}

void Workbench::askForPath(const PathRequest& request, const std::function<void(const fs::path&)>& then) {
    auto* dialog = new QFileDialog(&m_window, request.title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    if (!request.filters.isEmpty())
        dialog->setNameFilters(request.filters);
    switch (request.kind) {
    case PathRequest::Kind::FileToOpen: dialog->setFileMode(QFileDialog::ExistingFile); break;
    case PathRequest::Kind::FileToSave:
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(QFileInfo(request.suggestedName).suffix());
        dialog->selectFile(request.suggestedName);
        break;
    case PathRequest::Kind::Folder:
        dialog->setFileMode(QFileDialog::Directory);
        dialog->setOption(QFileDialog::ShowDirsOnly);
        break;
    }
    connect(dialog, &QFileDialog::fileSelected, this, [then](const QString& path) { then(toPath(path)); });
    dialog->open();
}

} // namespace fxsleuth::app

#include "app/window/find/find_feature.h"

#include "app/window/find/editor.h"
#include "app/window/find/source_panel.h"
#include "app/window/find/tracer.h"
#include "viewers/navigation/details_panel.h"
#include "viewers/navigation/history.h"
#include "viewers/navigation/module_panel.h"
#include "viewers/navigation/search_panel.h"

#include <QAction>
#include <QApplication>
#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QMouseEvent>

namespace fxsleuth::app {
namespace {

using namespace viewers;
using Menu = Workbench::Menu;
using Side = Workbench::Side;

class FindFeature : public Feature {
public:
    explicit FindFeature(Workbench& workbench);

    bool isBusy() const override {
        return m_details->isBusy() || m_search->isBusy() || m_source->isBusy() || m_tracer->isBusy();
    }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QDockWidget* addPanel(const QString& name, const QString& title, Side side, LazyPanel* panel);
    void addActions();
    void showModel();
    void showStages();
    void followSearchDock();
    void showSearch();
    void showSource();
    void toggleModules();

    Workbench& m_workbench;
    History m_history;
    DetailsPanel* m_details;
    ModulePanel* m_modules;
    SearchPanel* m_search;
    SourcePanel* m_source;
    std::unique_ptr<Tracer> m_tracer;
    QDockWidget* m_modulesDock;
    QDockWidget* m_searchDock;
    bool m_isSearchOpen = false;
};

FindFeature::FindFeature(Workbench& workbench)
    : Feature("find"), m_workbench(workbench), m_history(workbench.selection()),
      m_details(new DetailsPanel(workbench.selection())), m_modules(new ModulePanel(workbench.selection())),
      m_search(new SearchPanel(workbench.selection())), m_source(new SourcePanel(workbench)) {
    addPanel("detailsPanel", "Details", Side::Bottom, m_details);
    addPanel("sourcePanel", "Source", Side::Bottom, m_source);
    m_modulesDock = addPanel("modulesPanel", "Modules", Side::Left, m_modules);
    m_searchDock = addPanel("findPanel", "Find", Side::Left, m_search);
    addActions();
    qApp->installEventFilter(this);

    connect(m_searchDock, &QDockWidget::visibilityChanged, this, &FindFeature::followSearchDock);
    connect(&workbench.session(), &Session::shownModelChanged, this, &FindFeature::showModel);
    connect(&workbench.session(), &Session::conversionChanged, this, &FindFeature::showStages);
    // The workbench has heard of the change before the history has.
    connect(&workbench.selection(), &SelectionModel::selectionChanged, &workbench,
            &Workbench::refreshActions);
    connect(m_search, &SearchPanel::stageRequested, &workbench, &Workbench::stageRequested);
    connect(m_details, &DetailsPanel::tensorRequested, &workbench, &Workbench::tensorRequested);
    connect(m_details, &DetailsPanel::sourceRequested, this, [this](const std::string& origin, size_t frame) {
        showSource();
        m_source->showSource({origin}, frame);
    });
    connect(m_details, &DetailsPanel::operatorRequested, this, [this](const std::string& op) {
        showSearch();
        m_search->setQuery(QString(op.find(' ') == std::string::npos ? "op=%1" : "op=\"%1\"")
                               .arg(QString::fromStdString(op)));
    });
}

QDockWidget* FindFeature::addPanel(const QString& name, const QString& title, Side side, LazyPanel* panel) {
    panel->setInView(false);
    QDockWidget* dock = m_workbench.addPanel(name, title, side, panel);
    connect(dock, &QDockWidget::visibilityChanged, this,
            [panel](bool isInView) { panel->setInView(isInView); });
    return dock;
}

void FindFeature::addActions() {
    const auto isOpen = [this] { return m_workbench.session().shown() != nullptr; };
    QMenu& menu = m_workbench.menu(Menu::Go);
    m_workbench.addAction(Menu::Go,
                          {"goBack", "&Back", {"Alt+Left"}, [this] { return m_history.canGoBack(); }},
                          [this] { m_history.goBack(); });
    m_workbench.addAction(
        Menu::Go, {"goForward", "For&ward", {"Alt+Right"}, [this] { return m_history.canGoForward(); }},
        [this] { m_history.goForward(); });
    menu.addSeparator();
    m_workbench.addAction(Menu::Go, {"find", "&Find…", {"Ctrl+F"}, isOpen}, [this] {
        showSearch();
        m_search->beginTyping();
    });
    m_workbench.addAction(Menu::Go, {"findNext", "Find &next", {"F3"}, isOpen}, [this] {
        showSearch();
        m_search->step(1);
    });
    m_workbench.addAction(Menu::Go, {"findPrevious", "Find pre&vious", {"Shift+F3"}, isOpen}, [this] {
        showSearch();
        m_search->step(-1);
    });
    m_workbench.addAction(Menu::Go, {"showModules", "&Modules", {"Ctrl+B"}, isOpen},
                          [this] { toggleModules(); });
    menu.addSeparator();
    m_tracer = std::make_unique<Tracer>(m_workbench);
    menu.addSeparator();
    m_workbench.addAction(Menu::Go,
                          {.name = "goToSource",
                           .text = "Python &source",
                           .shortcut = {"Ctrl+U"},
                           .isEnabled =
                               [this] {
                                   return m_workbench.session().hasModel() &&
                                          !m_workbench.selection().selected().empty();
                               },
                           .actsOnSelection = true},
                          [this] {
                              showSource();
                              m_source->showSource(m_workbench.selection().selected());
                          });
    m_workbench.addAction(Menu::Go, {"chooseEditor", "Choose e&ditor…"},
                          [this] { chooseEditor(m_workbench); });
}

void FindFeature::showModel() {
    const Session& session = m_workbench.session();
    const std::shared_ptr<const ModuleTree>& tree = session.shown()->tree;
    const auto model =
        std::make_shared<const IndexedGraph>(std::shared_ptr<const Graph>(tree, &tree->graph()));
    m_history.clear();
    m_details->setModel(model, session.hasModel());
    m_modules->setTree(tree);
    m_search->setModel(model);
    m_source->setModel(model, session.wholeModel()->path.parent_path());
    m_tracer->setModel(model);
}

void FindFeature::showStages() {
    if (m_isSearchOpen)
        m_search->setStages(m_workbench.session().shown()->stages());
}

/// The marks of a search stay while another tab is in front, and go when its panel is closed.
void FindFeature::followSearchDock() {
    if (m_isSearchOpen == !m_searchDock->isHidden())
        return;
    m_isSearchOpen = !m_isSearchOpen;
    if (!m_isSearchOpen)
        m_search->suspend();
    else if (m_workbench.session().shown() != nullptr)
        showStages();
}

// A dock says that it is in view only once the window has been laid out again.

void FindFeature::showSearch() {
    m_workbench.showPanel("findPanel");
    followSearchDock();
    m_search->setInView(true);
}

void FindFeature::showSource() {
    m_workbench.showPanel("sourcePanel");
    m_source->setInView(true);
}

void FindFeature::toggleModules() {
    if (m_modules->isInView()) {
        m_modulesDock->close();
        return;
    }
    m_workbench.showPanel("modulesPanel");
    m_modules->setInView(true);
    m_modules->setFocus();
}

/// Takes the mouse's back and forward buttons before a view mistakes them for a click.
bool FindFeature::eventFilter(QObject* watched, QEvent* event) {
    const bool isPress =
        event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
    if ((!isPress && event->type() != QEvent::MouseButtonRelease) || !watched->isWidgetType())
        return false;
    const Qt::MouseButton button = static_cast<QMouseEvent*>(event)->button();
    const QWidget* top = static_cast<QWidget*>(watched)->window();
    // Floating panels are tool windows.
    if (top->windowType() == Qt::Tool)
        top = top->parentWidget();
    if ((button != Qt::BackButton && button != Qt::ForwardButton) || top != &m_workbench.window())
        return false;
    if (isPress && button == Qt::BackButton)
        m_history.goBack();
    else if (isPress)
        m_history.goForward();
    return true;
}

} // namespace

std::unique_ptr<Feature> makeFindFeature(Workbench& workbench) {
    return std::make_unique<FindFeature>(workbench);
}

} // namespace fxsleuth::app

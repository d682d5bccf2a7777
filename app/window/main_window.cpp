#include "app/window/main_window.h"

#include "app/window/convert/convert_feature.h"
#include "app/window/desktop/desktop_feature.h"
#include "app/window/find/find_feature.h"
#include "app/window/help/help_feature.h"
#include "app/window/hunt/hunt_feature.h"
#include "app/window/numbers/numbers_feature.h"
#include "app/window/numbers/tensor_feature.h"
#include "app/window/stages/stages_feature.h"
#include "core/support/installation.h"
#include "viewers/theme.h"

#include <QMenu>

namespace fxsleuth::app {
namespace {

constexpr QSize kInitialSize(1440, 900);

} // namespace

MainWindow::MainWindow(const minifier::HuntSettings& settings) : m_workbench(*this, settings) {
    setWindowTitle("fxsleuth");
    setWindowIcon(QIcon(fromPath(installation::resource("icons/fxsleuth.svg"))));
    resize(kInitialSize);

    for (const auto make : {makeConvertFeature, makeStagesFeature, makeFindFeature, makeNumbersFeature,
                            makeTensorFeature, makeHuntFeature, makeHelpFeature, makeDesktopFeature})
        m_workbench.addFeature(make(m_workbench));
    m_workbench.menu(Workbench::Menu::File).addSeparator();
    m_workbench.addAction(Workbench::Menu::File, {.name = "quit", .text = "&Quit", .shortcut = {"Ctrl+Q"}},
                          [this] { close(); });

    connect(&session(), &Session::shownModelChanged, this, [this] {
        setWindowTitle(viewers::displayText(session().wholeModel()->path.filename().string()) +
                       " – fxsleuth");
    });
}

/// Widgets outlive the workbench that they refer to, so they must fall silent first.
MainWindow::~MainWindow() {
    hide();
    for (QWidget* widget : findChildren<QWidget*>())
        widget->blockSignals(true);
}

} // namespace fxsleuth::app

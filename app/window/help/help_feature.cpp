#include "app/window/help/help_feature.h"

#include "app/window/help/command_log.h"
#include "core/support/installation.h"
#include "viewers/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QDialog>
#include <QHeaderView>
#include <QMainWindow>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QTreeWidget>

namespace fxsleuth::app {
namespace {

/// From the menus themselves, so that it cannot fall behind them.
void showShortcuts(QMainWindow& window) {
    auto* list = new QTreeWidget;
    list->setObjectName("shortcuts");
    list->setHeaderLabels({"Action", "Keys"});
    const auto plain = [](const QAction* action) { return action->text().remove('&'); };
    for (const QAction* menu : window.menuBar()->actions()) {
        auto* group = new QTreeWidgetItem(list, {plain(menu)});
        group->setFont(0, viewers::textFont(13, QFont::Bold));
        for (const QAction* action : menu->menu()->actions()) {
            if (!action->shortcut().isEmpty())
                new QTreeWidgetItem(group,
                                    {plain(action), action->shortcut().toString(QKeySequence::NativeText)});
        }
        group->setHidden(group->childCount() == 0);
    }
    list->expandAll();
    list->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Shortcuts");
    (new QVBoxLayout(dialog))->addWidget(list);
    dialog->resize(480, 620);
    dialog->show();
}

void showAbout(QMainWindow& window) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, "About fxsleuth",
                                QString("fxsleuth %1, on Qt %2\n\nShows what an edge converter did to a "
                                        "PyTorch model, and finds the operators at fault.")
                                    .arg(viewers::displayText(installation::version()), qVersion()),
                                QMessageBox::Close, &window);
    box->setIconPixmap(window.windowIcon().pixmap(64));
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

} // namespace

std::unique_ptr<Feature> makeHelpFeature(Workbench& workbench) {
    QMainWindow& window = workbench.window();
    addCommandLog(workbench);
    workbench.addAction(Workbench::Menu::Help, {"showShortcuts", "&Shortcuts", {"F1"}},
                        [&window] { showShortcuts(window); });
    workbench.addAction(Workbench::Menu::Help, {"about", "&About fxsleuth"},
                        [&window] { showAbout(window); });
    return std::make_unique<Feature>("help");
}

} // namespace fxsleuth::app

#pragma once

#include "app/window/main_window.h"
#include "app/window/workbench/banner.h"
#include "core/support/installation.h"
#include "tests/support/test_data.h"
#include "tests/viewers/gui_test.h"
#include "tests/viewers/sketch.h"
#include "viewers/graph/graph_view.h"
#include "viewers/stages/listing_view.h"

#include <QAction>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTextEdit>
#include <gmock/gmock.h>

namespace fxsleuth::app {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

inline fs::path example() {
    return installation::resource("examples/zeta_net.pt2");
}

/// Works the real window as a user does, with the real converter, runtime and minifier behind it.
class Window : public test::GuiTest {
protected:
    using GuiTest::GuiTest;

    void SetUp() override {
        // Preferences and recent files must not be the user's own.
        qputenv("XDG_CONFIG_HOME", (folder.path() / "config").c_str());
        reopenWindow();
    }

    /// As after a restart of the program.
    void reopenWindow() {
        window.reset();
        window = std::make_unique<MainWindow>();
        window->show();
        window->activateWindow();
    }

    template <typename Widget>
    Widget* find(const QString& name = {}) const {
        auto* widget = window->findChild<Widget*>(name);
        if (widget == nullptr)
            throw std::out_of_range("no such widget: " + name.toStdString());
        return widget;
    }

    void settle() {
        ASSERT_TRUE(eventually([&] { return !window->isBusy(); }));
        QApplication::processEvents();
    }

    void press(const QString& name) {
        auto* button = find<QPushButton>(name);
        ASSERT_TRUE(button->isEnabled()) << name.toStdString();
        click(button, button->rect().center());
    }

    /// Chooses an entry of a menu.
    void trigger(const QString& name) {
        auto* action = find<QAction>(name);
        ASSERT_TRUE(action->isEnabled()) << name.toStdString();
        action->trigger();
    }

    void key(const char* keys) {
        window->activateWindow();
        ASSERT_TRUE(eventually([&] { return window->isActiveWindow(); }));
        QTest::keySequence(window->focusWidget() != nullptr ? window->focusWidget() : window.get(),
                           QKeySequence(keys));
        settle();
    }

    void open(const fs::path& file) {
        trigger("openFile");
        answerDialog(file);
    }

    void answerDialog(const QString& button, const fs::path& path) {
        press(button);
        answerDialog(path);
    }

    void answerDialog(const fs::path& path) {
        auto* field = find<QLineEdit>("fileNameEdit");
        field->setText(QString::fromStdString(path.string()));
        QTest::keyClick(field, Qt::Key_Return);
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        settle();
    }

    std::string label(const QString& name) const { return find<QLabel>(name)->text().toStdString(); }

    /// Everything that a banner says; empty if it is hidden.
    std::string banner(const QString& name) const {
        QStringList words;
        for (const QLabel* label : find<Banner>(name)->findChildren<QLabel*>()) {
            EXPECT_EQ(label->textFormat(), Qt::PlainText);
            if (label->isVisible())
                words += label->text();
        }
        return words.join(": ").toStdString();
    }

    /// The leftmost one in view.
    template <typename View>
    View* visible() const {
        for (View* view : window->findChildren<View*>()) {
            if (view->isVisible())
                return view;
        }
        throw std::out_of_range("no such view is visible");
    }

    viewers::SelectionModel& selection() const { return window->workbench().selection(); }
    viewers::GraphView* graph() const { return visible<viewers::GraphView>(); }
    viewers::ListingView* listing() const { return visible<viewers::ListingView>(); }
    viewers::ItemId item(std::string_view title) const { return test::itemTitled(*graph()->tree(), title); }
    size_t shownNodeCount() const { return graph()->tree()->graph().nodes.size(); }
    std::string details() const { return find<QTextEdit>("details")->toPlainText().toStdString(); }

    std::string selectedLines() const {
        std::string text;
        for (const int row : listing()->selectedRows())
            text += listing()->lines()[row].text + "\n";
        return text;
    }

    ScratchFolder folder;
    std::unique_ptr<MainWindow> window;
};

} // namespace fxsleuth::app

#include "tests/app/window/window_fixture.h"

#include <QProcess>
#include <QtGui/qtestsupport_gui.h>

namespace fxsleuth::app {
namespace {

/// An X server of the test's own, on the first free display.
class XServer {
protected:
    XServer() {
        m_server.start("Xvfb", {"-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x1080x24"});
        if (!m_server.waitForReadyRead())
            throw std::runtime_error("Xvfb did not start; install the system's packages xvfb and xdotool");
        qputenv("DISPLAY", ":" + m_server.readLine().trimmed());
    }
    ~XServer() {
        m_server.terminate();
        m_server.waitForFinished();
    }

private:
    QProcess m_server;
};

/// Every event here comes from the X server, as a mouse's or a keyboard's does.
class RealDisplay : private XServer, public Window {
protected:
    RealDisplay() : Window("xcb") {}

    static void xdotool(const QStringList& arguments) {
        QProcess tool;
        tool.start("xdotool", arguments);
        ASSERT_TRUE(eventually([&] { return tool.state() == QProcess::NotRunning; }));
        ASSERT_EQ(tool.error(), QProcess::UnknownError) << "install the system's package xdotool";
        ASSERT_EQ(tool.exitCode(), 0) << tool.readAllStandardError().toStdString();
    }

    static void moveTo(const QWidget* widget, QPointF point) {
        const QPoint onScreen = widget->mapToGlobal(point).toPoint();
        xdotool({"mousemove", QString::number(onScreen.x()), QString::number(onScreen.y())});
    }

    static void clickAt(const QWidget* widget, QPointF point, const QString& count = "1") {
        moveTo(widget, point);
        xdotool({"click", "--repeat", count, "--delay", "10", "1"});
    }

    /// There is no window manager to do it.
    static void focus(const QWidget* widget) {
        ASSERT_TRUE(QTest::qWaitForWindowExposed(widget->windowHandle(), 60'000));
        xdotool({"windowfocus", QString::number(widget->winId())});
        ASSERT_TRUE(eventually([&] { return widget->isActiveWindow(); }));
    }

    void typePath(const fs::path& path) {
        ASSERT_TRUE(eventually([] { return QApplication::activeModalWidget() != nullptr; }));
        focus(QApplication::activeModalWidget());
        // Its popup comes and goes with the focus, and Qt then keeps a folder of the path selected.
        find<QLineEdit>("fileNameEdit")->setCompleter(nullptr);
        xdotool({"type", "--delay", "1", fromPath(path)});
        xdotool({"key", "Return"});
        ASSERT_TRUE(eventually([] { return QApplication::activeModalWidget() == nullptr; }));
        focus(window.get());
    }

    [[nodiscard]] bool settlesWith(const std::function<bool()>& condition) {
        return eventually([&] { return !window->isBusy() && condition(); });
    }
};

TEST_F(RealDisplay, MouseAndKeysGoFromAFileToItsRepro) {
    ASSERT_EQ(QApplication::platformName(), "xcb");
    focus(window.get());
    xdotool({"key", "ctrl+o"});
    typePath(example());
    ASSERT_TRUE(settlesWith([&] { return banner("verdict").starts_with("Does not convert"); }));

    clickAt(graph(), graph()->rectOf(item("sigmoid")).center());
    ASSERT_TRUE(settlesWith([&] { return selection().selected() == viewers::OriginSet{"sigmoid"}; }));
    EXPECT_THAT(selectedLines(), HasSubstr("aten.sigmoid"));

    const QRectF beforeZoom = graph()->rectOf(item("sigmoid"));
    xdotool({"keydown", "ctrl", "click", "5", "keyup", "ctrl"});
    ASSERT_TRUE(settlesWith([&] { return graph()->rectOf(item("sigmoid")).width() < beforeZoom.width(); }));

    const QPointF beforeDrag = graph()->rectOf(item("sigmoid")).center();
    moveTo(graph(), {20, 60});
    xdotool({"mousedown", "1", "mousemove_relative", "40", "0", "mouseup", "1"});
    ASSERT_TRUE(settlesWith(
        [&] { return qRound(graph()->rectOf(item("sigmoid")).center().x() - beforeDrag.x()) == 40; }));

    const viewers::ItemId inside = (*graph()->tree())[item("residual")].children.front();
    ASSERT_TRUE(graph()->rectOf(inside).isNull());
    clickAt(graph(), graph()->rectOf(item("residual")).center(), "2");
    ASSERT_TRUE(settlesWith([&] { return !graph()->rectOf(inside).isNull(); }));

    xdotool({"key", "ctrl+f"});
    ASSERT_TRUE(eventually([] { return qobject_cast<QLineEdit*>(QApplication::focusWidget()) != nullptr; }));
    xdotool({"type", "op:zeta"});
    ASSERT_TRUE(
        settlesWith([&] { return selection().marks().matches == viewers::OriginSet{"special_zeta"}; }));

    xdotool({"key", "ctrl+m"});
    ASSERT_TRUE(
        settlesWith([&] { return selection().marks().culprits == viewers::OriginSet{"special_zeta"}; }));
    QApplication::processEvents();
    const auto* exportButton = find<QPushButton>("export");
    clickAt(exportButton, exportButton->rect().center());
    typePath(folder.path());
    ASSERT_TRUE(settlesWith([&] { return fs::exists(folder.path() / "result.json"); }));
    EXPECT_EQ(Model::open(folder.path() / "culprit-1/repro.pt2").graph().nodes.at(0).name, "special_zeta");
}

} // namespace
} // namespace fxsleuth::app

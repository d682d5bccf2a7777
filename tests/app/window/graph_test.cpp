#include "tests/app/window/window_fixture.h"

#include <QContextMenuEvent>
#include <QFile>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

using testing::ElementsAre;
using viewers::colors;
using viewers::Marks;
using viewers::OriginSet;

class GraphWindow : public Window {
protected:
    void SetUp() override {
        Window::SetUp();
        open(example());
    }

    QRectF box(std::string_view title) const { return graph()->rectOf(item(title)); }

    void key(Qt::Key which, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(graph(), which, modifiers);
        settle();
    }

    void pressControl(const QString& name) {
        for (QToolButton* button : window->findChildren<QToolButton*>(name)) {
            if (button->isVisible()) {
                click(button, button->rect().center());
                return settle();
            }
        }
        FAIL() << "no such control: " << name.toStdString();
    }

    QColor colorAt(QPointF point) const { return graph()->grab().toImage().pixelColor(point.toPoint()); }
    /// Clear of its text and its badges.
    QColor fillOf(std::string_view title) const {
        return colorAt({box(title).center().x() - 8, box(title).bottom() - 3});
    }
};

TEST_F(GraphWindow, IsWorkedWithKeysAndMouse) {
    key(Qt::Key_F);
    key(Qt::Key_0);
    selection().select({"sigmoid"});
    settle();
    key(Qt::Key_Down, Qt::ControlModifier);
    key(Qt::Key_Down, Qt::ControlModifier);
    EXPECT_THAT(selection().pick().nodes, ElementsAre("special_zeta"));
    key(Qt::Key_Up, Qt::ControlModifier);
    EXPECT_THAT(selection().pick().nodes, ElementsAre("add_2"));
    key(Qt::Key_Return);
    EXPECT_TRUE(box("sigmoid").isNull());
    key(Qt::Key_Return);
    ASSERT_FALSE(box("sigmoid").isNull());

    key(Qt::Key_F);
    const QPoint from = (box("sigmoid").topLeft() - QPointF(2, 2)).toPoint();
    const QPoint to = box("special_zeta").center().toPoint();
    QTest::mousePress(graph(), Qt::LeftButton, Qt::ShiftModifier, from);
    QTest::mouseMove(graph(), to);
    QTest::mouseRelease(graph(), Qt::LeftButton, Qt::ShiftModifier, to);
    EXPECT_EQ(selection().selected(), (OriginSet{"sigmoid", "add_2", "special_zeta"}));

    int menus = 0;
    const auto watch =
        QObject::connect(&selection(), &viewers::SelectionModel::menuRequested, [&] { ++menus; });
    const auto rightClick = [&](std::string_view title) {
        const QPoint point = box(title).center().toPoint();
        QContextMenuEvent event(QContextMenuEvent::Mouse, point, graph()->mapToGlobal(point));
        QApplication::sendEvent(graph(), &event);
        if (QWidget* menu = QApplication::activePopupWidget())
            menu->close();
    };
    rightClick("sigmoid");
    EXPECT_EQ(selection().selected().size(), 3);
    rightClick("stem");
    EXPECT_EQ(selection().selected(), graph()->tree()->originsUnder(item("stem")));
    EXPECT_EQ(menus, 2);
    QObject::disconnect(watch);

    pressControl("collapseGraph");
    EXPECT_TRUE(box("gate").isNull());
    pressControl("expandGraph");
    EXPECT_FALSE(box("gate").isNull());
    EXPECT_TRUE(box("sigmoid").isNull());

    auto* minimap = graph()->findChild<QWidget*>("minimap");
    pressControl("fitGraph");
    EXPECT_FALSE(minimap->isVisible());
    key(Qt::Key_0);
    pressControl("zoomIn");
    const QRectF view = graph()->rect();
    click(minimap, {minimap->width() / 2.0, minimap->height() - 7.0});
    EXPECT_TRUE(view.contains(box("output")));
    QTest::mousePress(minimap, Qt::LeftButton, {}, minimap->rect().center());
    QTest::mouseMove(minimap, {minimap->width() / 2, 7});
    QTest::mouseRelease(minimap, Qt::LeftButton, {}, {minimap->width() / 2, 7});
    EXPECT_TRUE(view.contains(box("image")));
}

TEST_F(GraphWindow, LeavesOutTextFromAfar) {
    key(Qt::Key_Escape);
    const auto hasText = [&] {
        const QRectF whole = box("stem");
        const QMarginsF outline(whole.width() / 8, whole.height() / 4, whole.width() / 8, whole.height() / 4);
        const QImage inside = graph()->grab((whole - outline).toRect()).toImage();
        QImage plain = inside;
        plain.fill(inside.pixelColor(0, 0));
        return inside != plain;
    };
    key(Qt::Key_0);
    key(Qt::Key_Home);
    EXPECT_TRUE(hasText());
    graph()->zoomBy(0.3);
    EXPECT_FALSE(hasText());
}

TEST_F(GraphWindow, DrawsMarksInBothThemesAndExportsThem) {
    key(Qt::Key_Escape);
    key(Qt::Key_C);
    key(Qt::Key_0);
    key(Qt::Key_Home);
    const std::string inStem = *graph()->tree()->originsUnder(item("stem")).begin();
    for (const viewers::Theme theme : {viewers::Theme::Dark, viewers::Theme::Light}) {
        viewers::applyTheme(theme);
        const QColor plain = fillOf("stem");
        selection().mark(&Marks::heat, {{inStem, {0.75, "2e-2"}}});
        EXPECT_EQ(fillOf("stem").rgb(), viewers::heatColor(0.75).rgb());
        selection().mark(&Marks::heat, {});
        for (const auto kind : {&Marks::suspects, &Marks::traced}) {
            selection().mark(kind, OriginSet{inStem});
            EXPECT_EQ(fillOf("stem"), plain);
            EXPECT_NE(fillOf("block1"), plain);
            selection().mark(kind, std::nullopt);
        }
        EXPECT_EQ(fillOf("block1"), plain);
    }

    QStringList failures;
    QObject::connect(graph(), &viewers::GraphView::exportFailed, graph(),
                     [&](const QString& cause) { failures += cause; });
    selection().mark(&Marks::heat, {{inStem, {0.75, "2e-2"}}});
    for (const char* name : {"graph.svg", "graph.png", "missing/graph.png"}) {
        graph()->exportPicture(folder.path() / name);
        ASSERT_TRUE(eventually([&] { return !graph()->isBusy(); }));
    }
    QFile svg(folder.path() / "graph.svg");
    ASSERT_TRUE(svg.open(QIODevice::ReadOnly));
    EXPECT_THAT(svg.readAll().toStdString(),
                AllOf(HasSubstr(">block3<"), HasSubstr(">2e-2<"), HasSubstr(">1×8×16×16<")));
    const QImage png(QString::fromStdString((folder.path() / "graph.png").string()));
    ASSERT_EQ(png.size(), (2 * graph()->drawing()->bounds.size()).toSize());
    EXPECT_EQ(png.pixelColor(0, 0), colors().canvas);
    EXPECT_EQ(failures.size(), 1);
}

} // namespace
} // namespace fxsleuth::app

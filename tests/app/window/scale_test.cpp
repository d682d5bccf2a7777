#include "core/pt2/pt2.h"
#include "tests/app/window/window_fixture.h"

#include <QScopeGuard>

namespace fxsleuth::app {
namespace {

using viewers::ItemId;

class Scale : public Window {
protected:
    void openSketch(const test::Sketch& sketch) {
        const fs::path file = folder.path() / "model.pt2";
        writePt2(Program{.graph = *sketch.graph(), .torchVersion = "2.8.0"}, file);
        open(file);
        // The sketch's operators do not exist, and the node that the converter names would be revealed.
        selection().select({});
        graph()->collapseAll();
        settle();
    }

    const viewers::ModuleTree& tree() const { return *graph()->tree(); }
    bool isDrawn(ItemId id) const { return !graph()->rectOf(id).isNull(); }

    void doubleClick(ItemId group) {
        QTest::keyClick(graph(), Qt::Key_F);
        const QPointF point = graph()->rectOf(group).center();
        click(graph(), point);
        QTest::mouseDClick(graph(), Qt::LeftButton, {}, point.toPoint());
        settle();
    }

    size_t drawnStubs() const {
        return std::ranges::count_if(graph()->drawing()->scene.wires,
                                     [](const auto& wire) { return wire.links.front()->isStub; });
    }
};

TEST_F(Scale, RepeatedLayersFoldAndTheirSharedMaskBecomesStubs) {
    openSketch(test::layers(std::string(12, 'a')));
    const ItemId fold = item("net.0–11");
    EXPECT_EQ(tree()[fold].repeats, 12);
    EXPECT_TRUE(isDrawn(fold));
    EXPECT_FALSE(isDrawn(item("net.5")));
    EXPECT_EQ(drawnStubs(), 0);

    doubleClick(fold);
    EXPECT_EQ(selection().selected().size(), 36);
    EXPECT_LT(graph()->rectOf(item("net.5")).bottom(), graph()->rectOf(item("net.6")).top());
    EXPECT_EQ(drawnStubs(), 11);

    // The stub moves to the node that reads it.
    doubleClick(item("net.5"));
    EXPECT_TRUE(isDrawn(tree().itemOfNode("mul_5")));
    EXPECT_EQ(drawnStubs(), 11);
}

TEST_F(Scale, AGraphWithoutModulesOpensSectionBySection) {
    test::Sketch sketch;
    for (int i = 0; i < 1200; ++i)
        sketch.node(fmt::format("relu_{}", i), "-", {i == 0 ? "x" : fmt::format("relu_{}", i - 1)});
    openSketch(sketch);
    EXPECT_EQ(graph()->drawing()->scene.boxes.size(), 10);

    const ItemId node = tree().itemOfNode("relu_700");
    const std::vector<ItemId> sections = tree().groupsAround(node);
    ASSERT_EQ(sections.size(), 2);
    EXPECT_EQ(tree()[sections[1]].title, "part 5 of 8");
    EXPECT_EQ(tree()[sections[1]].caption, "relu_600–749");
    doubleClick(sections[1]);
    EXPECT_FALSE(isDrawn(node));
    doubleClick(sections[0]);
    EXPECT_TRUE(isDrawn(node));
}

TEST_F(Scale, AFailedLayoutIsANoteAndTheGraphStillWorks) {
    // Without its plugins, Graphviz starts and fails.
    qputenv("GVBINDIR", folder.path().c_str());
    const auto restore = qScopeGuard([] { qunsetenv("GVBINDIR"); });
    openSketch(test::tangles({"first", "second"}));
    EXPECT_THAT(graph()->note().toStdString(), Not(HasSubstr("Graphviz")));

    doubleClick(item("second"));
    EXPECT_THAT(graph()->note().toStdString(), HasSubstr("Graphviz failed"));
    click(graph(), graph()->rectOf(tree().itemOfNode("sub_1")).center());
    EXPECT_EQ(selection().selected(), viewers::OriginSet{"sub_1"});
}

} // namespace
} // namespace fxsleuth::app

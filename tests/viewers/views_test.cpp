#include "tests/viewers/gui_test.h"
#include "tests/viewers/sketch.h"
#include "viewers/graph/graph_view.h"
#include "viewers/navigation/details_panel.h"
#include "viewers/stages/listing.h"
#include "viewers/stages/listing_view.h"

#include <QLabel>
#include <QPushButton>
#include <QTextDocumentFragment>
#include <QTextEdit>
#include <gmock/gmock.h>

#include <latch>
#include <random>

namespace fxsleuth::viewers {
namespace {

using test::Sketch;
using testing::ElementsAre;
using testing::HasSubstr;

class Views : public test::GuiTest {
protected:
    void SetUp() override {
        QObject::connect(&listing, &ListingView::noteChanged,
                         [this](const QString& text) { listingNote = text.toStdString(); });
        graph.resize(600, 800);
        graph.show();
        listing.show();
        graph.setTree(std::make_shared<ModuleTree>(Sketch()
                                                       .weight("w")
                                                       .node("conv", "m", {"x", "w"})
                                                       .node("relu", "m", {"conv"})
                                                       .node("dead", "", {"x"})
                                                       .node("pool", "", {"relu"})
                                                       .graph()));
        // Rows: x, w, transpose, fused, mean, return.
        listing.setLines(listingOf({.graph = Sketch()
                                                 .weight("w")
                                                 .node("transpose", "", {"x"}, {"conv"})
                                                 .node("fused", "", {"transpose", "w"}, {"conv", "relu"})
                                                 .node("mean", "", {"fused"}, {"pool"})
                                                 .graph()}));
        settle();
    }

    void settle() {
        ASSERT_TRUE(eventually([&] { return !graph.isBusy(); }));
    }
    ItemId item(std::string_view title) const { return test::itemTitled(*graph.tree(), title); }
    QRectF box(std::string_view title) const { return graph.rectOf(item(title)); }

    SelectionModel selection;
    GraphView graph{selection};
    ListingView listing{selection};
    std::string listingNote;
};

TEST_F(Views, ANodeSelectsEveryLineThatCameFromIt) {
    click(&graph, box("conv").center());
    EXPECT_THAT(listing.selectedRows(), ElementsAre(1, 2, 3));
    click(&graph, box("pool").center(), Qt::ControlModifier);
    EXPECT_THAT(listing.selectedRows(), ElementsAre(1, 2, 3, 4));
    click(&graph, box("x").center());
    EXPECT_THAT(listing.selectedRows(), ElementsAre(0));
    click(&graph, box("output").center());
    EXPECT_THAT(listing.selectedRows(), ElementsAre(5));
}

TEST_F(Views, ALineRevealsEveryNodeThatItCameFrom) {
    graph.collapseAll();
    settle();
    ASSERT_TRUE(box("conv").isNull());
    click(listing.viewport(), listing.rectOf(3).center());
    settle();
    EXPECT_EQ(graph.emphasis().selected, (std::set{item("m"), item("conv"), item("relu")}));
    EXPECT_TRUE(box("conv").isNull()) << "a module that is selected as a whole stays closed";
    click(listing.viewport(), listing.rectOf(2).center());
    settle();
    EXPECT_EQ(graph.emphasis().selected, (std::set{item("m"), item("conv")}));
    EXPECT_FALSE(box("conv").isNull());
    EXPECT_TRUE(QRectF(graph.rect()).contains(box("conv")));
}

TEST_F(Views, SaysWhenNothingCorresponds) {
    click(&graph, box("dead").center());
    EXPECT_THAT(listingNote, HasSubstr("Nothing in this stage corresponds"));
    listing.setLines(listingOf({.text = {{.text = "module {"}}}));
    click(listing.viewport(), listing.rectOf(0).center());
    EXPECT_THAT(listingNote, HasSubstr("Nothing in the model corresponds"));
}

TEST_F(Views, BlameMarksTheGroupsAroundANode) {
    selection.blame({"relu"});
    EXPECT_EQ(graph.emphasis().blamed, (std::set{item("m"), item("relu")}));
}

TEST_F(Views, AGroupClosesAndOpensInPlace) {
    const QRectF open = box("m");
    click(&graph, open.topLeft() + QPointF(12, 12));
    settle();
    EXPECT_TRUE(box("conv").isNull());
    EXPECT_NEAR(box("m").top(), open.top(), 0.5);
    click(&graph, box("m").center());
    EXPECT_EQ(selection.selected(), (OriginSet{"conv", "relu"}));
    QTest::mouseDClick(&graph, Qt::LeftButton, {}, box("m").center().toPoint());
    settle();
    EXPECT_EQ(box("m"), open);
}

TEST_F(Views, DraggingPansWithoutSelectingAndFitUndoesIt) {
    const QRectF before = box("pool");
    const QPoint start = before.center().toPoint();
    QTest::mousePress(&graph, Qt::LeftButton, {}, start);
    QTest::mouseMove(&graph, start + QPoint(40, -30));
    QTest::mouseRelease(&graph, Qt::LeftButton, {}, start + QPoint(40, -30));
    EXPECT_EQ(box("pool"), before.translated(40, -30));
    EXPECT_TRUE(selection.selected().empty());
    QTest::keyClick(&graph, Qt::Key_Plus);
    EXPECT_GT(box("pool").width(), before.width());
    QTest::keyClick(&graph, Qt::Key_F);
    EXPECT_EQ(box("pool"), before);
}

TEST_F(Views, KeysStepToTheSideAndOutOfAGroup) {
    const bool isDeadOnTheRight = box("dead").left() > box("conv").left();
    click(&graph, box("conv").center());
    QTest::keyClick(&graph, isDeadOnTheRight ? Qt::Key_Left : Qt::Key_Right, Qt::ControlModifier);
    EXPECT_THAT(selection.selected(), ElementsAre("conv"));
    QTest::keyClick(&graph, isDeadOnTheRight ? Qt::Key_Right : Qt::Key_Left, Qt::ControlModifier);
    EXPECT_THAT(selection.selected(), ElementsAre("dead"));
    click(&graph, box("relu").center());
    QTest::keyClick(&graph, Qt::Key_Down, Qt::ControlModifier);
    EXPECT_THAT(selection.selected(), ElementsAre("pool"));
}

TEST_F(Views, MarksRollUpIntoClosedGroups) {
    const auto badges = [&](std::string_view title) {
        QStringList texts;
        for (const Badge& badge : badgesOf(*graph.tree(), graph.marks(), item(title)))
            texts += badge.text;
        return texts.join(", ").toStdString();
    };
    selection.mark(&Marks::heat, {{"conv", {0.9, "3e-1"}}, {"relu", {0.2, "1e-6"}}});
    selection.mark(&Marks::matches, {"conv", "relu", "gone"});
    selection.mark(&Marks::culprits, {"relu"});
    selection.mark(&Marks::pinned, {"conv"});
    EXPECT_EQ(badges("m"), "1 culprit, 3e-1, 2 matches, 1 pinned");
    EXPECT_EQ(badges("relu"), "culprit, 1e-6, match");
    EXPECT_EQ(badges("pool"), "");
    selection.mark(&Marks::heat, {{"conv", {0.9, "3e-1"}}, {"relu", {std::nan(""), "NaN"}}});
    EXPECT_EQ(graph.marks().heatOf(item("m"))->label, "NaN");

    selection.mark(&Marks::heat, {});
    for (const auto kind : {&Marks::matches, &Marks::culprits, &Marks::pinned})
        selection.mark(kind, {});
    using enum Tint::Kind;
    graph.setTints({{"conv", {Added}}, {"relu", {Rewritten}}, {"dead", {Removed}}, {"pool", {Fallback}}});
    EXPECT_THAT((std::array{badges("m"), badges("dead"), badges("pool")}),
                ElementsAre("~1, +1", "−", "fallback"));
    graph.setTints({{"conv", {Delegated, 0}}, {"relu", {Delegated, 2}}, {"gone", {Added}}});
    EXPECT_THAT((std::array{badges("m"), badges("relu"), badges("dead")}), ElementsAre("P1–3", "P3", ""));

    selection.mark(&Marks::suspects, OriginSet{"relu"});
    EXPECT_EQ(sizeOfGroup(*graph.tree(), graph.marks(), item("m")), "1 of 2 left");
    EXPECT_THAT(describeItem(*graph.tree(), graph.marks(), item("conv")).toStdString(),
                HasSubstr("ruled out"));
    selection.mark(&Marks::suspects, OriginSet());
    EXPECT_TRUE(graph.marks().isDimmed(item("m")));
    selection.mark(&Marks::suspects, std::nullopt);
    EXPECT_FALSE(graph.marks().isDimmed(item("m")));
}

TEST_F(Views, AStagesNodeWithNoOriginsHasNoCounterpartThoughItsNameIsTheModels) {
    const auto model = Sketch().node("conv", "", {"x"}).node("relu", "", {"conv"}).graph();
    const auto stage = Sketch()
                           .node("relu", "", {"x"})
                           .node("pad", "", {"relu"}, {"conv"})
                           .node("mm", "", {"pad"}, {"conv"})
                           .graph();
    graph.setTree(std::make_shared<ModuleTree>(stage, model.get()));
    settle();
    selection.blame({"relu"});
    selection.select({"relu"});
    EXPECT_TRUE(graph.emphasis().blamed.empty());
    EXPECT_EQ(graph.note(), "Nothing here corresponds to the selection");
    click(&graph, box("relu").center());
    EXPECT_TRUE(selection.selected().empty());
    EXPECT_EQ(selection.pick().graph, stage);
    EXPECT_THAT(graph.emphasis().selected, ElementsAre(item("relu")));
    click(&graph, box("mm").center());
    EXPECT_THAT(selection.selected(), ElementsAre("conv"));
    EXPECT_THAT(selection.pick().nodes, ElementsAre("mm"));
    EXPECT_THAT(graph.emphasis().selected, ElementsAre(item("mm")));
    selection.select({"conv"});
    EXPECT_EQ(graph.emphasis().selected, (std::set{item("pad"), item("mm")}));
}

TEST_F(Views, ASelectionInEveryLayerOpensOneAndAnotherStageKeepsThePlace) {
    constexpr int kLayers = 40;
    Sketch sketch = test::layers(std::string(kLayers, 'a'));
    graph.setTree(std::make_shared<ModuleTree>(sketch.graph()));
    settle();
    const auto node = [&](const std::string& name) { return graph.rectOf(graph.tree()->itemOfNode(name)); };
    OriginSet products;
    for (int layer = 0; layer < kLayers; ++layer)
        products.insert(fmt::format("mul_{}", layer));
    selection.select(products);
    settle();
    EXPECT_EQ(std::ranges::count_if(products, [&](const auto& name) { return !node(name).isNull(); }), 1);

    selection.select({"mul_30"});
    settle();
    ASSERT_FALSE(node("mul_30").isNull());
    EXPECT_TRUE(QRectF(graph.rect()).contains(node("mul_30")));
    QTest::keyClick(&graph, Qt::Key_Down);
    const QRectF before = node("mul_30");
    // The next stage has one more row above the layers.
    Graph stage = *sketch.graph();
    stage.nodes.insert(stage.nodes.begin(), {.name = "cast", .op = "aten.cast.default", .results = {"cast"}});
    stage.nodes[0].arguments = stage.nodes[1].arguments;
    stage.nodes[1].arguments = {{.value = ValueRef{"cast"}}};
    stage.types["cast"] = stage.typeOf("x");
    graph.setTree(std::make_shared<ModuleTree>(std::make_shared<Graph>(stage)), {.keepsPlace = true});
    settle();
    EXPECT_EQ(node("mul_30"), before);
    EXPECT_FALSE(node("mul_0").isNull());
    EXPECT_TRUE(node("mul_1").isNull());

    selection.select({});
    graph.setTree(std::make_shared<ModuleTree>(sketch.graph()));
    settle();
    EXPECT_TRUE(node("mul_30").isNull());
}

TEST_F(Views, ASlowLayoutShowsProgressAndEscapeCancelsIt) {
    GraphView slow(
        selection, nullptr,
        std::make_shared<LayoutEngine>(Command{.arguments = {"/bin/sh", "-c", "sleep 600"}}, Seconds(600)));
    slow.show();
    const auto* notice = slow.findChild<QWidget*>("graphNotice");
    auto* button = notice->findChild<QPushButton*>();
    slow.setTree(std::make_shared<ModuleTree>(test::tangles({""}).graph()));
    ASSERT_TRUE(eventually([&] { return notice->isVisible(); }));
    EXPECT_EQ(button->text(), "Cancel");
    QTest::keyClick(&slow, Qt::Key_Escape);
    EXPECT_FALSE(slow.isBusy());
    EXPECT_EQ(notice->findChild<QLabel*>()->text(), "The layout was cancelled.");
    click(button, button->rect().center());
    EXPECT_TRUE(slow.isBusy());

    // With a picture to go back to, the group simply stays as it was.
    const QRectF open = box("m");
    click(&graph, open.topLeft() + QPointF(12, 12));
    QTest::keyClick(&graph, Qt::Key_Escape);
    QTest::keyClick(&graph, Qt::Key_E);
    settle();
    EXPECT_EQ(box("m"), open);
}

TEST_F(Views, ShapesOnEdgesOverlapNothing) {
    EXPECT_EQ(shapeLabel("f32[1, 64, s0]"), "1×64×s0");
    EXPECT_EQ(shapeLabel("i64[8]"), "i64 8");
    EXPECT_EQ(shapeLabel("f32[]"), "f32[]");
    EXPECT_EQ(graph.drawing()->labels.size(), 3) << "conv, relu and pool each give one value";
    // With no Graphviz to ask, which would take most of the time.
    LayoutEngine engine({.arguments = {"/bin/false"}}, Seconds(60));
    for (unsigned seed = 0; seed < 12; ++seed) {
        std::mt19937 random(seed);
        Sketch sketch;
        std::vector<std::string> values{"x"};
        for (int i = 0; i < 40; ++i) {
            const auto recent = [&] {
                return values[values.size() - 1 - random() % std::min<size_t>(values.size(), 9)];
            };
            const std::string name = fmt::format("op_{}", i);
            sketch.node(name, fmt::format("m{} m{}.n{}", i / 12, i / 12, i / 4), {recent(), recent()});
            values.push_back(name);
        }
        Graph shaped = *sketch.graph();
        for (const std::string& value : values)
            shaped.types[value].shape = Shape(1 + random() % 5, 1024);
        const auto tree = std::make_shared<ModuleTree>(std::make_shared<Graph>(shaped));
        std::set<ItemId> open;
        for (ItemId id = 1; id < tree->size(); ++id) {
            if ((*tree)[id].isGroup() && random() % 4 != 0)
                open.insert(id);
        }
        const Drawing drawing(tree, buildScene(*tree, open, measureItem, engine, {}), {});
        EXPECT_FALSE(drawing.labels.empty());
        for (const EdgeLabel& label : drawing.labels) {
            for (const Scene::Box& other : drawing.scene.boxes) {
                const bool isInside =
                    other.isOpen && other.rect.adjusted(0, kGroupHeaderHeight, 0, 0).contains(label.rect);
                EXPECT_TRUE(isInside || !other.rect.intersects(label.rect)) << "seed " << seed;
            }
            for (const EdgeLabel& other : drawing.labels)
                EXPECT_TRUE(&other == &label || !other.rect.intersects(label.rect)) << "seed " << seed;
        }
    }
}

TEST_F(Views, MarkupFromAModelStaysText) {
    const std::string markup = "<b>bold</b><img/>&amp";
    DetailsPanel details(selection);
    details.setModel(std::make_shared<IndexedGraph>(Sketch().node(markup, markup + "_module", {"x"}).graph()),
                     true);
    selection.select({markup});
    const std::string shown = details.findChild<QTextEdit*>()->toPlainText().toStdString();
    EXPECT_THAT(shown, HasSubstr("aten." + markup + ".default"));
    EXPECT_THAT(shown, HasSubstr(markup + "_module"));
    EXPECT_EQ(QTextDocumentFragment::fromHtml(plainToolTip(displayText(markup))).toPlainText().toStdString(),
              markup);
}

TEST(Tokens, NameThePartsOfALineAndLoseNothing) {
    const auto piecesOf = [](std::string_view line, std::optional<Token::Kind> kind) {
        std::string text;
        for (const Token& token : tokenize(line))
            text += kind.value_or(token.kind) == token.kind ? token.text : "";
        return text;
    };
    const std::string line = R"line(%y: f32[1, 8] = aten.gelu.default(%x, mode="a\"(b)"))line";
    EXPECT_EQ(piecesOf(line, Token::Kind::Value), "%y%x");
    EXPECT_EQ(piecesOf(line, Token::Kind::Type), "f32[1, 8]");
    EXPECT_EQ(piecesOf(line, Token::Kind::Operator), "aten.gelu.default");
    for (size_t length = 0; length <= line.size(); ++length)
        EXPECT_EQ(piecesOf(line.substr(0, length), {}), line.substr(0, length));
}

using Jobs = test::GuiTest;

TEST_F(Jobs, OnlyTheLatestRunIsHeard) {
    std::vector<std::string> heard;
    std::latch release(1);
    const auto onError = [&](const QString& message) { heard.push_back(message.toStdString()); };
    BackgroundJob job;
    job.start(
        [&](const BackgroundJob::Context&) {
            release.wait();
            return [&] { heard.emplace_back("stale"); };
        },
        onError);
    job.start(
        [](const BackgroundJob::Context&) -> BackgroundJob::Delivery { throw std::runtime_error("latest"); },
        onError);
    EXPECT_TRUE(eventually([&] { return !job.isRunning(); }));
    release.count_down();
    BackgroundJob::waitForAll();
    QApplication::processEvents();
    EXPECT_THAT(heard, ElementsAre("latest"));
}

} // namespace
} // namespace fxsleuth::viewers

#include "tests/viewers/gui_test.h"
#include "tests/viewers/sketch.h"
#include "viewers/details_panel.h"
#include "viewers/graph_view.h"
#include "viewers/listing.h"
#include "viewers/listing_view.h"

#include <QTextDocumentFragment>
#include <QTextEdit>
#include <gmock/gmock.h>

#include <latch>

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

TEST_F(Views, MarkupFromAModelStaysText) {
    const std::string markup = "<b>bold</b><img/>&amp";
    DetailsPanel details(selection);
    details.setGraph(Sketch().node(markup, markup + "_module", {"x"}).graph());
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

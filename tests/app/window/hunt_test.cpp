#include "core/converter/registry.h"
#include "core/support/text.h"
#include "tests/app/window/window_fixture.h"

#include <QComboBox>
#include <QListWidget>

namespace fxsleuth::app {
namespace {

class HuntWindow : public Window {
protected:
    /// Starts a hunt whose script calls `count` candidates bad and then hangs.
    void minifyUntilStuck(int count) {
        const std::string log = quoteForShell((folder.path() / "log").string());
        const fs::path stuck = folder.path() / "stuck";
        find<QComboBox>("predicate")->setCurrentText("Script failure");
        EXPECT_FALSE(find<QPushButton>("minify")->isEnabled());
        QTest::keyClicks(find<QLineEdit>("script"),
                         QString::fromStdString(fmt::format(
                             "echo {{}} >>{0}; [ $(wc -l <{0}) -le {1} ] && exit 1; touch {2}; sleep 1000",
                             log, count, quoteForShell(stuck.string()))));
        press("minify");
        ASSERT_TRUE(eventually([&] { return fs::exists(stuck); }));
        QApplication::processEvents();
    }
};

TEST_F(HuntWindow, OpensSelectsMinifiesAndExports) {
    EXPECT_FALSE(find<QPushButton>("minify")->isEnabled());
    answerDialog("open", example());
    const size_t wholeSize = shownNodeCount();
    EXPECT_THAT(banner("verdict"), AllOf(StartsWith("Does not convert: builtin"), HasSubstr("special_zeta")));
    EXPECT_EQ(graph()->emphasis().blamed, (std::set{item("block2"), item("gate"), item("special_zeta")}));
    EXPECT_TRUE(QRectF(graph()->rect()).contains(graph()->rectOf(item("special_zeta"))));
    EXPECT_THAT(details(), HasSubstr("gate = torch.special.zeta(exponent, 1.0)"));
    auto* stages = find<QListWidget>("stages");
    EXPECT_GT(stages->count(), 3);
    EXPECT_EQ(stages->item(stages->count() - 1)->text().toStdString(), "lower");

    click(graph(), graph()->rectOf(item("sigmoid")).center());
    EXPECT_THAT(selectedLines(), AllOf(HasSubstr("aten.sigmoid"), Not(HasSubstr("zeta"))));
    EXPECT_THAT(details(), AllOf(HasSubstr("f32[1, 8, 16, 16]"), HasSubstr("block2.gate")));

    // In the exported program, the line before the sigmoid lies in a module that is still closed.
    click(stages->viewport(), stages->visualItemRect(stages->item(0)).center());
    settle();
    click(listing()->viewport(), listing()->rectOf(listing()->selectedRows().at(0) - 1).center());
    settle();
    const viewers::ItemId relu = *graph()->emphasis().selected.rbegin();
    EXPECT_EQ((*graph()->tree())[relu].title, "relu");
    EXPECT_EQ((*graph()->tree())[relu].parent, item("residual"));
    EXPECT_TRUE(QRectF(graph()->rect()).contains(graph()->rectOf(relu)));

    press("minify");
    settle();
    EXPECT_THAT(banner("minifyStatus"), AllOf(StartsWith("Minified: 1 of"), HasSubstr("builtin")));
    EXPECT_EQ(shownNodeCount(), 1);
    EXPECT_THAT(banner("verdict"), StartsWith("Does not convert"));

    answerDialog("export", folder.path());
    EXPECT_THAT(banner("message"), StartsWith("Exported"));
    const Model repro = Model::open(folder.path() / "culprit-1/repro.pt2");
    ASSERT_EQ(repro.graph().nodes.size(), 1);
    EXPECT_EQ(repro.graph().nodes[0].name, "special_zeta");
    for (const char* file : {"culprit-1/repro.py", "culprit-1/report.md"})
        EXPECT_THAT(std::string(mapFile(folder.path() / file).text()), HasSubstr("zeta"));

    press("showWhole");
    settle();
    EXPECT_EQ(shownNodeCount(), wholeSize);
    press("showCulprit");
    settle();
    EXPECT_EQ(shownNodeCount(), 1);

    writeFile(folder.path() / "file", "");
    window->session().exportResult(folder.path() / "file/below");
    settle();
    EXPECT_THAT(banner("message"), StartsWith("Cannot export"));
    EXPECT_TRUE(find<QPushButton>("export")->isEnabled());
}

TEST_F(HuntWindow, CancelKeepsTheBestSoFar) {
    press("openExample");
    settle();
    const size_t wholeSize = shownNodeCount();
    minifyUntilStuck(2);
    EXPECT_THAT(banner("minifyStatus"), AllOf(StartsWith("Minifying: Down to"), HasSubstr("trial 2")));
    press("cancel");
    settle();
    EXPECT_THAT(banner("minifyStatus"), AllOf(StartsWith("Best so far"), HasSubstr("script")));
    EXPECT_LT(shownNodeCount(), wholeSize);
    EXPECT_TRUE(find<QPushButton>("export")->isVisible());
}

TEST_F(HuntWindow, OpeningAnotherFileDropsTheHunt) {
    answerDialog("open", example());
    minifyUntilStuck(1);
    answerDialog("open", test::featureProgram("cnn"));
    viewers::BackgroundJob::waitForAll();
    settle();
    EXPECT_EQ(banner("minifyStatus"), "");
    EXPECT_THAT(banner("verdict"), StartsWith("Passes: builtin"));
    EXPECT_TRUE(graph()->emphasis().blamed.empty());
}

TEST_F(HuntWindow, ClosingEndsTheHunt) {
    answerDialog("open", example());
    minifyUntilStuck(1);
    const std::string log(mapFile(folder.path() / "log").text());
    const fs::path candidate = split(log, '\n').at(1);
    EXPECT_TRUE(fs::exists(candidate));
    window.reset();
    EXPECT_TRUE(eventually([&] { return !fs::exists(candidate); }));
}

TEST_F(HuntWindow, AModelThatPassesHasNothingToMinify) {
    answerDialog("open", test::featureProgram("cnn"));
    press("minify");
    settle();
    EXPECT_THAT(banner("message"), AllOf(StartsWith("Nothing to minify"), HasSubstr("builtin")));
}

} // namespace
} // namespace fxsleuth::app

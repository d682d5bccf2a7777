#include "app/window/banner.h"
#include "app/window/main_window.h"
#include "core/converter/registry.h"
#include "core/support/installation.h"
#include "core/support/text.h"
#include "tests/support/test_data.h"
#include "tests/viewers/gui_test.h"
#include "tests/viewers/sketch.h"
#include "viewers/graph_view.h"
#include "viewers/listing_view.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTextEdit>
#include <gmock/gmock.h>

namespace fxsleuth::app {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

fs::path example() {
    return installation::resource("examples/zeta_net.pt2");
}

/// Works the real window as a user does, with the real converter, runtime and minifier behind it.
class Window : public test::GuiTest {
protected:
    void SetUp() override { window->show(); }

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

    void answerDialog(const QString& button, const fs::path& path) {
        press(button);
        auto* field = find<QLineEdit>("fileNameEdit");
        field->setText(QString::fromStdString(path.string()));
        QTest::keyClick(field, Qt::Key_Return);
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        settle();
    }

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

    viewers::GraphView* graph() const { return find<viewers::GraphView>(); }
    viewers::ListingView* listing() const { return find<viewers::ListingView>(); }
    viewers::ItemId item(std::string_view title) const { return test::itemTitled(*graph()->tree(), title); }
    size_t shownNodeCount() const { return graph()->tree()->graph().nodes.size(); }
    std::string details() const { return find<QTextEdit>("details")->toPlainText().toStdString(); }

    std::string selectedLines() const {
        std::string text;
        for (const int row : listing()->selectedRows())
            text += listing()->lines()[row].text + "\n";
        return text;
    }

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

    ScratchFolder folder;
    std::unique_ptr<MainWindow> window = std::make_unique<MainWindow>();
};

TEST_F(Window, OpensSelectsMinifiesAndExports) {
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

TEST_F(Window, CancelKeepsTheBestSoFar) {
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

TEST_F(Window, OpeningAnotherFileDropsTheHunt) {
    answerDialog("open", example());
    minifyUntilStuck(1);
    answerDialog("open", test::featureProgram("cnn"));
    viewers::BackgroundJob::waitForAll();
    settle();
    EXPECT_EQ(banner("minifyStatus"), "");
    EXPECT_THAT(banner("verdict"), StartsWith("Passes: builtin"));
    EXPECT_TRUE(graph()->emphasis().blamed.empty());
}

TEST_F(Window, ClosingEndsTheHunt) {
    answerDialog("open", example());
    minifyUntilStuck(1);
    const std::string log(mapFile(folder.path() / "log").text());
    const fs::path candidate = split(log, '\n').at(1);
    EXPECT_TRUE(fs::exists(candidate));
    window.reset();
    EXPECT_TRUE(eventually([&] { return !fs::exists(candidate); }));
}

TEST_F(Window, ABadFileLeavesTheOpenModel) {
    answerDialog("open", example());
    const viewers::ModuleTree* tree = graph()->tree();
    const std::string verdict = banner("verdict");
    const std::string whole(mapFile(example()).text());
    for (const std::string& content :
         {std::string(), std::string("not a model"), whole.substr(0, whole.size() / 2)}) {
        writeFile(folder.path() / "<b>bad.pt2", content);
        answerDialog("open", folder.path() / "<b>bad.pt2");
        EXPECT_THAT(banner("message"), AllOf(StartsWith("Cannot open"), HasSubstr("<b>bad.pt2")));
        EXPECT_EQ(graph()->tree(), tree);
        EXPECT_EQ(banner("verdict"), verdict);
        press("dismiss");
        EXPECT_EQ(banner("message"), "");
    }
}

TEST_F(Window, AModelThatPassesHasNothingToMinify) {
    answerDialog("open", test::featureProgram("cnn"));
    press("minify");
    settle();
    EXPECT_THAT(banner("message"), AllOf(StartsWith("Nothing to minify"), HasSubstr("builtin")));
}

TEST_F(Window, ChoosingAPrecisionChecksAgainAndShowsWarnings) {
    Program program = Model::open(test::featureProgram("cnn")).program();
    Tensor& weight = program.graph.weights.at(program.graph.inputs.front().name);
    weight = Tensor::of(weight.shape(), std::vector<float>(weight.count(), 1e5F));
    const Model model = Model::store(program);
    answerDialog("open", model.path());
    EXPECT_THAT(banner("verdict"), StartsWith("Passes"));
    EXPECT_EQ(banner("warnings"), "");
    find<QComboBox>("precision")->setCurrentText("fp16");
    settle();
    EXPECT_THAT(banner("verdict"), StartsWith("Outputs differ: builtin"));
    EXPECT_THAT(banner("warnings"), HasSubstr("float16"));
}

TEST_F(Window, ShowsAnArtifactByItself) {
    answerDialog("open", test::artifactFile("xnnpack.pte"));
    EXPECT_THAT(banner("verdict"), StartsWith("ExecuTorch artifact"));
    for (const char* name : {"minify", "compare"})
        EXPECT_FALSE(find<QPushButton>(name)->isVisible());
    click(graph(), graph()->rectOf(item("Conv2d")).center());
    EXPECT_THAT(selectedLines(), AllOf(HasSubstr("xnn.Conv2d"), Not(HasSubstr("xnn.Multiply"))));
    EXPECT_THAT(details(), AllOf(HasSubstr("subsampling_height = 2"), HasSubstr("position  0/1")));

    answerDialog("open", test::artifactFile("signatures.tflite"));
    EXPECT_EQ(shownNodeCount(), 6);
    find<QComboBox>("method")->setCurrentText("wave");
    settle();
    EXPECT_EQ(graph()->tree()->graph().nodes.at(0).op, "tfl.STABLEHLO_COMPOSITE");

    writeFile(folder.path() / "cut.pte", mapFile(test::artifactFile("xnnpack.pte")).text().substr(0, 500));
    answerDialog("open", folder.path() / "cut.pte");
    EXPECT_THAT(banner("message"), AllOf(StartsWith("Cannot open"), HasSubstr("cut short")));
    answerDialog("open", example());
    EXPECT_TRUE(find<QPushButton>("minify")->isVisible());
    EXPECT_FALSE(find<QComboBox>("method")->isVisible());
}

TEST_F(Window, ComparesAnArtifactWithTheModel) {
    Program program = Model::open(test::featureProgram("cnn")).program();
    Tensor& weight = program.graph.weights.at(program.graph.inputs.front().name);
    weight = Tensor::of(weight.shape(), std::vector<float>(weight.count(), 5.0F));
    const Conversion other = makeConverter({})->convert(Model::store(program), {}, {});
    answerDialog("open", test::featureProgram("cnn"));
    answerDialog("compare", other.artifact.value_or(Artifact()).path);
    EXPECT_THAT(banner("verdict"), AllOf(StartsWith("Outputs differ"), HasSubstr("first broken rung")));
    EXPECT_THAT(find<Banner>("verdict")->message().details.toStdString(),
                AllOf(HasSubstr("right   reference"), HasSubstr("broken  artifact")));
    EXPECT_THAT(find<QLabel>("linkNote")->text().toStdString(), HasSubstr("nothing links"));
    // Its operators have names like the model's, which must not pass for links.
    for (const Line& line : listing()->lines())
        EXPECT_TRUE(line.node.empty() || line.origins.empty()) << line.text;

    press("convertInstead");
    settle();
    EXPECT_THAT(banner("verdict"), StartsWith("Passes: builtin"));
    EXPECT_FALSE(find<QLabel>("linkNote")->isVisible());
}

TEST_F(Window, AConverterThatIsNotInstalledSaysHowToGetIt) {
    const QByteArray home = qgetenv("FXSLEUTH_HOME");
    qputenv("FXSLEUTH_HOME", folder.path().c_str());
    answerDialog("open", example());
    find<QComboBox>("converter")->setCurrentText("tico");
    settle();
    qputenv("FXSLEUTH_HOME", home);
    EXPECT_THAT(banner("verdict"), AllOf(StartsWith("No verdict"), HasSubstr("converters install tico")));
}

} // namespace
} // namespace fxsleuth::app

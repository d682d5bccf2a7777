#include "app/window/workbench/checking.h"
#include "core/converter/registry.h"
#include "core/process/command.h"
#include "core/pt2/pt2.h"
#include "core/support/text.h"
#include "tests/app/window/window_fixture.h"

#include <QClipboard>
#include <QComboBox>
#include <QToolButton>
#include <QTreeWidget>

namespace fxsleuth::app {
namespace {

/// Runs a command that the window shows, as a user would who pastes it into a shell.
CommandResult runShown(const std::string& command) {
    const fs::path programs = installation::program("fxsleuth").parent_path();
    return runCommand({.arguments = {"/bin/sh", "-c", quoteForShell(programs.string()) + "/" + command}}, {});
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
    const auto* linkNote = find<QWidget>("rightPane")->findChild<QLabel*>("linkNote");
    EXPECT_THAT(linkNote->text().toStdString(), HasSubstr("nothing links"));
    // Its operators have names like the model's, which must not pass for links.
    for (const Line& line : listing()->lines())
        EXPECT_TRUE(line.node.empty() || line.origins.empty()) << line.text;

    press("convertInstead");
    settle();
    EXPECT_THAT(banner("verdict"), StartsWith("Passes: builtin"));
    EXPECT_FALSE(linkNote->isVisible());
}

TEST_F(Window, TriesFurtherInputsAsItsCommandLineDoes) {
    Program program = Model::open(test::featureProgram("cnn")).program();
    const auto fill = [](Tensor& tensor, float value) {
        tensor = Tensor::of(tensor.shape(), std::vector<float>(tensor.count(), value));
    };
    // On zeros, the first weights make no difference.
    fill(std::get<Tensor>(program.exampleInputs.value().front()), 0);
    const Model model = Model::store(program);
    fill(program.graph.weights.at(program.graph.inputs.front().name), 5);
    const Conversion other = makeConverter({})->convert(Model::store(program), {}, {});
    open(model.path());
    answerDialog("compare", other.artifact.value_or(Artifact()).path);
    EXPECT_THAT(banner("verdict"), AllOf(StartsWith("Outputs differ"), HasSubstr("seeded inputs 2")));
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

TEST_F(Window, OptionsReachTheCheckAndItsCommandLine) {
    open(test::featureProgram("cnn"));
    find<QComboBox>("precision")->setCurrentText("fp16");
    settle();
    ASSERT_THAT(banner("verdict"), StartsWith("Passes"));

    press("options");
    find<QLineEdit>("rtol")->setText("tight");
    press("applyOptions");
    EXPECT_THAT(find<QLabel>("optionsProblem")->text().toStdString(), StartsWith("Relative tolerance takes"));
    find<QLineEdit>("rtol")->setText("1e-7");
    press("applyOptions");
    settle();
    EXPECT_THAT(banner("verdict"), StartsWith("Outputs differ"));

    find<QToolButton>("copyCommand")->click();
    const std::string command = QApplication::clipboard()->text().toStdString();
    EXPECT_THAT(find<QPlainTextEdit>("commands")->toPlainText().toStdString(), testing::EndsWith(command));
    const CommandResult result = runShown(command);
    EXPECT_EQ(result.exit.code, 1) << command;
    EXPECT_THAT(result.output, HasSubstr("differ"));
}

TEST_F(Window, SeveralMethodsAreCheckedAsTheirCommandLinesSay) {
    Program first = Model::open(test::featureProgram("cnn")).program();
    Program second = first;
    first.method = "first";
    second.method = "second";
    writePt2({&first, &second}, folder.path() / "two.pt2");
    open(folder.path() / "two.pt2");
    const auto command = [&] {
        find<QToolButton>("copyCommand")->click();
        return QApplication::clipboard()->text().toStdString();
    };
    EXPECT_THAT(banner("verdict"), StartsWith("Passes"));
    EXPECT_THAT(command(), testing::EndsWith("two.pt2 --converter builtin"));
    trigger("measureErrors");
    EXPECT_THAT(command(), testing::EndsWith("two.pt2 --method first --converter builtin --per-node"));

    find<QComboBox>("converter")->setCurrentText("onnx");
    settle();
    EXPECT_THAT(banner("verdict"), AllOf(StartsWith("No verdict"), HasSubstr("one program at a time")));
}

TEST_F(Window, TheCommandThatComparesAnArtifactHasOnlyTheOptionsOfItsRuntime) {
    const Document document{.model = Model::open(example()),
                            .comparedArtifact = test::artifactFile("xnnpack.pte")};
    EXPECT_THAT(checkCommandFor(document, {.converter = {.precision = Precision::Fp16}, .inputSets = 7}),
                testing::ElementsAre("check", example().string(), "--converter", "executorch", "--input-sets",
                                     "7", "--artifact", document.comparedArtifact.string()));
}

TEST_F(Window, SavesTheArtifactThatItsCommandLineWrites) {
    const fs::path model = folder.path() / "it's a $model.pt2";
    fs::copy_file(test::featureProgram("cnn"), model);
    open(model);
    const fs::path artifact = folder.path() / "net.tflite";
    trigger("saveArtifact");
    answerDialog(artifact);
    ASSERT_THAT(banner("message"), StartsWith("Saved"));
    const std::string saved(mapFile(artifact).text());

    fs::remove(artifact);
    find<QToolButton>("copyCommand")->click();
    ASSERT_TRUE(runShown(QApplication::clipboard()->text().toStdString()).exit.isSuccess());
    EXPECT_TRUE(mapFile(artifact).text() == saved);
}

/// Qt answers an ambiguous shortcut by doing nothing.
TEST_F(Window, NoTwoActionsShareAShortcutAndHelpListsThemAll) {
    std::set<QString> keys;
    std::set<QKeySequence> taken;
    for (const QAction* action : window->findChildren<QAction*>()) {
        for (const QKeySequence& each : action->shortcuts())
            EXPECT_TRUE(taken.insert(each).second) << each.toString().toStdString();
        if (!action->shortcut().isEmpty())
            keys.insert(action->shortcut().toString(QKeySequence::NativeText));
    }
    ASSERT_TRUE(keys.contains("Ctrl+O"));
    trigger("showShortcuts");
    const auto* list = find<QTreeWidget>("shortcuts");
    for (const QString& key : keys)
        EXPECT_EQ(list->findItems(key, Qt::MatchExactly | Qt::MatchRecursive, 1).size(), 1)
            << key.toStdString();
}

} // namespace
} // namespace fxsleuth::app

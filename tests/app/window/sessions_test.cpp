#include "app/window/desktop/session_file.h"
#include "core/support/text.h"
#include "tests/app/window/desktop_fixture.h"

#include <QPlainTextEdit>
#include <QTreeView>

#include <fstream>

namespace fxsleuth::app {
namespace {

using testing::ElementsAre;

using Sessions = Desktop;

TEST_F(Sessions, ASessionBringsBackModelSettingsSelectionAndFindings) {
    session().setSettings({.converter = {.name = "tico"}, .tolerance = {.rtol = 0.25}});
    saveWithFindings();
    const std::string node = firstNode();
    selection().select({node});
    notes->word = "more";
    key("Ctrl+S");
    EXPECT_FALSE(notes->hasUnsavedWork());
    key("Ctrl+Shift+S");
    answerDialog(inFolder("work/copy"));
    EXPECT_TRUE(fs::exists(inFolder("work/copy.fxsleuth")));

    restart();
    answer("recentFile1");
    EXPECT_EQ(openPath(), model);
    EXPECT_EQ(session().settings().converter.name, "tico");
    EXPECT_EQ(session().settings().tolerance.rtol, 0.25);
    EXPECT_THAT(selection().selected(), ElementsAre(node));
    EXPECT_EQ(notes->word, "more");
    EXPECT_EQ(banner("sessionLosses"), "");

    writeFile(inFolder("bad.fxsleuth"), "PK not really");
    open(inFolder("bad.fxsleuth"));
    EXPECT_THAT(banner("message"), HasSubstr("bad.fxsleuth is damaged"));
    EXPECT_EQ(notes->word, "more");

    SavedSession damaged = readSession(saved, {});
    damaged.parts["notes"].state = 3;
    damaged.parts["future"] = {};
    writeSession(damaged, saved, {});
    open(saved);
    EXPECT_THAT(banner("sessionLosses"),
                AllOf(HasSubstr("\"notes\" cannot be read"), HasSubstr("newer fxsleuth")));
    EXPECT_THAT(selection().selected(), ElementsAre(node));
}

/// Users have such files, so the sample is never written again: a new version gets a sample of its own.
TEST_F(Sessions, ASessionOfVersionOneOpensWhole) {
    const fs::path samples = test::artifactFile("../sessions").lexically_normal();
    open(samples / "version-1.fxsleuth");
    EXPECT_EQ(banner("sessionLosses"), "");
    EXPECT_TRUE(fs::equivalent(openPath(), samples / "tiny_weights.pt2"));
    EXPECT_EQ(session().settings().converter.precision, Precision::Fp16);
    EXPECT_THAT(selection().selected(), ElementsAre("max_pool2d"));
    EXPECT_GT(selection().marks().heat.at("conv2d").level, 0.5);
    EXPECT_THAT(selection().marks().culprits, ElementsAre("conv2d"));
    EXPECT_THAT(selection().marks().pinned, ElementsAre("conv2d"));
    window->workbench().showPanel("huntPanel");
    settle();
    EXPECT_EQ(find<QTreeView>("trials")->model()->rowCount(), 12);

    key("Ctrl+Shift+S");
    answerDialog(saved);
    const SavedSession again = readSession(saved, {});
    EXPECT_EQ(again.parts.at("stages").state["right"]["diff"], true);
    EXPECT_EQ(again.parts.at("hunt").files.size(), 2);
}

TEST_F(Sessions, ASessionFindsAModelThatMovedAndNoticesOneThatChanged) {
    saveWithFindings();
    restart();
    fs::rename(inFolder("work"), inFolder("moved"));
    const fs::path moved = inFolder("moved/net.fxsleuth");
    EXPECT_TRUE(drop({moved}));
    EXPECT_EQ(openPath(), inFolder("moved/net.pt2"));
    EXPECT_EQ(notes->word, "found");

    restart();
    fs::rename(inFolder("moved/net.pt2"), inFolder("original.pt2"));
    open(moved);
    EXPECT_EQ(openPath(), "");
    answer("locateModel");
    answerDialog(otherModel);
    EXPECT_THAT(banner("sessionLosses"), StartsWith("The model has changed"));
    EXPECT_EQ(notes->word, "");

    fs::copy_file(otherModel, inFolder("moved/net.pt2"));
    open(moved);
    EXPECT_THAT(banner("sessionLosses"), StartsWith("The model has changed"));
    key("Ctrl+S");
    EXPECT_EQ(find<QLineEdit>("fileNameEdit")->text(), "net-2.fxsleuth");
    answerDialog(inFolder("moved/net-2.fxsleuth"));

    answerDialog("locateOriginal", inFolder("original.pt2"));
    EXPECT_EQ(notes->word, "found");
    EXPECT_EQ(banner("sessionLosses"), "");
}

TEST_F(Sessions, CodeThatASessionNamesRunsOnlyOnceTheUserAgrees) {
    saveWithFindings();
    const fs::path python = inFolder("python");
    const fs::path trace = inFolder("ran");
    writeProgram(python, ": > " + quoteForShell(trace.string()));
    SavedSession session = readSession(saved, {});
    session.settings.converter.python = python;
    session.settings.predicate = {.kind = minifier::PredicateSettings::Kind::Script,
                                  .script = "<b>test</b> {}\n\xe2\x80\xae"
                                            "rest\xe2\x80\xac"};
    writeSession(session, saved, {});

    restart();
    open(saved);
    EXPECT_THAT(find<QPlainTextEdit>("questionListing")->toPlainText().toStdString(),
                AllOf(HasSubstr("Python: " + python.string()), HasSubstr("<b>test</b> {}\\n\\u{202e}rest")));
    answer("cancelQuestion");
    EXPECT_EQ(openPath(), "");

    open(saved);
    QTest::keyClick(find<QDialog>("codeQuestion"), Qt::Key_Return);
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    settle();
    EXPECT_EQ(notes->word, "found");
    EXPECT_THAT(banner("sessionLosses"), HasSubstr("left out"));
    EXPECT_EQ(window->session().settings().predicate.script, "");

    qApp->setProperty("forgetful", true);
    open(saved);
    qApp->setProperty("forgetful", false);
    EXPECT_FALSE(asks("codeQuestion"));
    EXPECT_FALSE(fs::exists(trace));

    open(saved);
    answer("allowCode");
    EXPECT_TRUE(fs::exists(trace));
    EXPECT_EQ(window->session().settings().predicate.script, session.settings.predicate.script);
}

TEST_F(Sessions, UnsavedFindingsAreAskedAbout) {
    open(model);
    notes->word = "found";
    open(otherModel);
    answer("cancelQuestion");
    EXPECT_EQ(openPath(), model);
    drop({otherModel});
    answer("discardFindings");
    EXPECT_EQ(openPath(), otherModel);

    notes->word = "kept";
    key("Ctrl+S");
    answerDialog(saved);
    notes->word = "kept too";
    fs::remove_all(inFolder("work"));
    EXPECT_FALSE(window->close());
    answer("saveFindings");
    EXPECT_THAT(banner("message"), StartsWith("Cannot save the session"));
    EXPECT_TRUE(window->isVisible());

    fs::create_directory(inFolder("work"));
    EXPECT_FALSE(window->close());
    answer("saveFindings");
    EXPECT_TRUE(eventually([&] { return !window->isVisible(); }));
    EXPECT_EQ(readSession(saved, {}).parts.at("notes").state, "kept too");
}

TEST_F(Sessions, AChangedFileIsReloadedUnlessFindingsWouldBeLost) {
    open(model);
    const size_t count = nodeCount();
    const std::string node = firstNode();
    selection().select({node});
    fs::copy_file(example(), inFolder("work/new"));
    fs::rename(inFolder("work/new"), model);
    ASSERT_TRUE(eventually([&] { return banner("message").starts_with("Reloaded"); }));
    settle();
    EXPECT_THAT(selection().selected(), ElementsAre(node));
    EXPECT_EQ(session().settings().converter.name, "onnx");

    // As torch writes it: in place, and here with a long pause.
    const Buffer mapped = mapFile(model);
    const Buffer next = mapFile(otherModel);
    std::ofstream writer(model);
    writer << next.text().substr(0, 1000) << std::flush;
    EXPECT_EQ(mapped.text()[mapped.size() / 2], 0);
    EXPECT_EQ(mapped.text().find_first_not_of('\0', 1000), std::string::npos);
    ASSERT_TRUE(
        eventually([&] { return banner("fileChanged").find("cannot be read yet") != std::string::npos; }));
    EXPECT_EQ(nodeCount(), count);
    writer << next.text().substr(1000) << std::flush;
    ASSERT_TRUE(eventually([&] { return nodeCount() != count; }));
    EXPECT_EQ(banner("fileChanged"), "");

    notes->word = "found";
    fs::remove_all(inFolder("work"));
    fs::create_directory(inFolder("work"));
    fs::copy_file(example(), model);
    ASSERT_TRUE(eventually([&] { return !banner("fileChanged").empty(); }));
    key("F5");
    answer("cancelQuestion");
    EXPECT_NE(nodeCount(), count);
    answer("reloadNow");
    answer("saveFindings");
    answerDialog(saved);
    EXPECT_EQ(nodeCount(), count);

    // The findings were saved after the file had changed, yet they belong to the earlier model.
    open(saved);
    EXPECT_EQ(notes->word, "");
    answerDialog("locateOriginal", otherModel);
    EXPECT_EQ(notes->word, "found");

    // An artifact whose next version has other methods.
    writeFile(inFolder("out"), mapFile(test::artifactFile("signatures.tflite")).text());
    open(inFolder("out"));
    writeFile(inFolder("out"), mapFile(test::artifactFile("quantised.tflite")).text());
    key("F5");
    EXPECT_EQ(session().wholeModel()->artifact->methods.size(), 1);
}

TEST_F(Sessions, ACulpritKeepsItsWeightsWhenTheModelIsRewritten) {
    fs::copy_file(test::featureProgram("cnn"), model, fs::copy_options::overwrite_existing);
    session().setSettings(
        {.predicate = {.kind = minifier::PredicateSettings::Kind::Op, .operatorName = "conv2d"},
         .shrinks = false,
         .replays = false});
    open(model);
    answer("minify");
    writeFile(inFolder("original.pt2"), mapFile(model).text());
    std::ofstream(model) << std::string(fs::file_size(inFolder("original.pt2")), 'x');
    key("Ctrl+S");
    answerDialog(saved);

    const SavedPart hunt = readSession(saved, {}).parts.at("hunt");
    const auto weightIn = [](const fs::path& file) {
        return Model::open(file).graph().weights.at("p_0_weight").toDoubles();
    };
    EXPECT_EQ(weightIn(hunt.files.at("culprit-1.pt2")), weightIn(inFolder("original.pt2")));
}

} // namespace
} // namespace fxsleuth::app

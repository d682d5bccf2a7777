#include "app/window/desktop/desktop_feature.h"
#include "app/window/desktop/session_file.h"
#include "core/support/text.h"
#include "tests/app/window/window_fixture.h"

#include <QClipboard>
#include <QDialog>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QTreeView>
#include <QWindow>

#include <fstream>

namespace fxsleuth::app {
namespace {

using testing::ElementsAre;
using testing::Not;

/// A feature whose findings are one word, so that these tests need no hunt.
class Notes : public Feature {
public:
    explicit Notes(Session& session) : Feature("notes") {
        connect(&session, &Session::fileOpened, this, [this] { word = savedWord = ""; });
    }

    bool hasUnsavedWork() const override { return word != savedWord; }
    Saver saver() const override {
        return [this, state = word] {
            return SavedPart{.state = state, .onSaved = [this, state] { savedWord = state; }};
        };
    }
    Loader loader() override {
        return [this](const SavedPart& part, const Document&) {
            return [this, state = part.state.get<std::string>()] { word = savedWord = state; };
        };
    }

    std::string word;
    mutable std::string savedWord;
};

class Variable {
public:
    Variable(const char* name, const std::string& value) : m_name(name), m_before(qgetenv(name)) {
        qputenv(name, value);
    }
    ~Variable() { qputenv(m_name, m_before); }

private:
    const char* m_name;
    QByteArray m_before;
};

class Desktop : public Window {
protected:
    void SetUp() override {
        // With no converters installed, choosing one of them opens models at no cost.
        home.emplace("FXSLEUTH_HOME", inFolder("home"));
        Window::SetUp();
        prepare();
        fs::create_directory(inFolder("work"));
        fs::copy_file(example(), model);
    }

    void prepare() {
        notes = new Notes(session());
        window->workbench().addFeature(std::unique_ptr<Feature>(notes));
        session().setSettings({.converter = {.name = "onnx"}});
    }

    void restart() {
        window->close();
        reopenWindow();
        prepare();
    }

    /// Presses a button of a question, and waits for what follows.
    void answer(const QString& button) {
        press(button);
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        settle();
    }

    void key(const char* shortcut) {
        window->activateWindow();
        ASSERT_TRUE(eventually([&] { return window->isActiveWindow(); }));
        QTest::keySequence(window.get(), QKeySequence(shortcut));
        settle();
    }

    bool drop(const std::vector<fs::path>& files) {
        QList<QUrl> urls;
        for (const fs::path& file : files)
            urls += QUrl::fromLocalFile(fromPath(file));
        QMimeData data;
        data.setUrls(urls);
        // Qt finds the widget there, which must not keep the drop from the window.
        const QPointF point(window->width() / 4.0, window->height() / 2.0);
        QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window->windowHandle(), &enter);
        QDropEvent release(point, Qt::CopyAction, &data, Qt::LeftButton, {});
        if (enter.isAccepted())
            QApplication::sendEvent(window->windowHandle(), &release);
        settle();
        return enter.isAccepted();
    }

    void saveWithFindings() {
        open(model);
        notes->word = "found";
        key("Ctrl+S");
        answerDialog(saved);
        ASSERT_TRUE(fs::exists(saved));
    }

    void writeProgram(const fs::path& file, const std::string& script) {
        writeFile(file, "#!/bin/sh\n" + script);
        fs::permissions(file, fs::perms::owner_all);
    }

    bool asks(const QString& name) const { return window->findChild<QDialog*>(name) != nullptr; }
    std::string label(const QString& name) const { return find<QLabel>(name)->text().toStdString(); }
    fs::path inFolder(const fs::path& name) const { return fs::canonical(folder.path()) / name; }
    Session& session() const { return window->session(); }
    fs::path openPath() const {
        return session().wholeModel() != nullptr ? session().wholeModel()->path : "";
    }
    std::string firstNode() const { return session().wholeModel()->model->graph().nodes.front().name; }
    size_t nodeCount() const { return session().wholeModel()->model->graph().nodes.size(); }

    std::optional<Variable> home;
    const fs::path model = inFolder("work/net.pt2");
    const fs::path saved = inFolder("work/net.fxsleuth");
    const fs::path otherModel = test::featureProgram("attention");
    const fs::path preferences = inFolder("config/fxsleuth/window.json");
    Notes* notes = nullptr;
};

TEST_F(Desktop, ASessionBringsBackModelSettingsSelectionAndFindings) {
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
TEST_F(Desktop, ASessionOfVersionOneOpensWhole) {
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

TEST_F(Desktop, ASessionFindsAModelThatMovedAndNoticesOneThatChanged) {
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

TEST_F(Desktop, CodeThatASessionNamesRunsOnlyOnceTheUserAgrees) {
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

TEST_F(Desktop, UnsavedFindingsAreAskedAbout) {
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

TEST_F(Desktop, AChangedFileIsReloadedUnlessFindingsWouldBeLost) {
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

TEST_F(Desktop, ACulpritKeepsItsWeightsWhenTheModelIsRewritten) {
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

TEST_F(Desktop, TheFirstScreenOffersRecentFilesAndTakesDrops) {
    press("copyExportLine");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), StartsWith("torch.export.save("));
    EXPECT_EQ(label("readiness-builtin"), "Ready");
    EXPECT_EQ(label("readiness-onnx"), "Not installed");
    EXPECT_FALSE(find<QPushButton>("recentFile0")->isVisible());

    const fs::path artifact = test::artifactFile("net.circle");
    EXPECT_FALSE(drop({model, otherModel}));
    drop({artifact});
    EXPECT_EQ(openPath(), artifact);
    drop({artifact, model});
    trigger("saveSession");
    answerDialog(saved);
    restart();
    answer("recentFile0");
    EXPECT_EQ(session().wholeModel()->comparedArtifact, fs::canonical(artifact));

    fs::remove(model);
    restart();
    EXPECT_EQ(find<QPushButton>("recentFile1")->accessibleName(), "net.pt2 (missing)");
    answer("recentFile1");
    EXPECT_THAT(banner("message"), HasSubstr("no longer there"));
    auto* menu = find<QMenu>("recentFiles");
    menu->popup({});
    click(menu, menu->actionGeometry(menu->actions().at(1)).center());
    settle();
    EXPECT_EQ(openPath(), artifact);
}

TEST_F(Desktop, ThemeSizeAndLayoutAreRemembered) {
    open(model);
    const QList<QDockWidget*> panels = window->findChildren<QDockWidget*>();
    const QString name = (*std::ranges::find_if(panels, &QWidget::isVisible))->objectName();
    const auto area = [&] { return window->dockWidgetArea(find<QDockWidget>(name)); };
    window->addDockWidget(Qt::RightDockWidgetArea, find<QDockWidget>(name));
    window->resize(window->width(), 700);
    trigger("themeDark");
    EXPECT_EQ(viewers::currentTheme(), viewers::Theme::Dark);

    viewers::applyTheme(viewers::Theme::Light);
    restart();
    EXPECT_EQ(viewers::currentTheme(), viewers::Theme::Dark);
    EXPECT_EQ(window->height(), 700);
    restart(); // A run that showed no model leaves the layout alone.
    open(model);
    EXPECT_EQ(area(), Qt::RightDockWidgetArea);
    EXPECT_TRUE(find<QDockWidget>(name)->isVisible());
    trigger("resetLayout");
    EXPECT_EQ(area(), Qt::BottomDockWidgetArea);

    // Another window's change outlives this one's.
    MainWindow other;
    other.findChild<QAction*>("themeSystem")->trigger();
    EXPECT_EQ(viewers::currentTheme(), viewers::Theme::Light);
    restart();
    EXPECT_TRUE(find<QAction>("themeSystem")->isChecked());

    const std::string stored(mapFile(preferences).text());
    qApp->setProperty("forgetful", true);
    reopenWindow();
    EXPECT_FALSE(find<QPushButton>("recentFile0")->isVisible());
    trigger("themeLight");
    window->close();
    EXPECT_EQ(mapFile(preferences).text(), stored);
}

/// Qt answers an ambiguous shortcut by doing nothing.
TEST_F(Desktop, NoTwoActionsShareAShortcut) {
    std::map<QKeySequence, QString> owners;
    for (const QAction* action : window->findChildren<QAction*>()) {
        for (const QKeySequence& keys : action->shortcuts()) {
            if (action->shortcutContext() == Qt::WindowShortcut)
                EXPECT_TRUE(owners.emplace(keys, action->objectName()).second)
                    << keys.toString().toStdString();
        }
    }
    EXPECT_EQ(owners[QKeySequence("Ctrl+O")], "openFile");
}

TEST_F(Desktop, PreferencesThatCannotBeUsedAreReportedAndKept) {
    std::string said;
    const auto afterARun = [&](const std::string& contents, fs::perms permissions = fs::perms::owner_all) {
        window.reset();
        writeFile(preferences, contents);
        fs::permissions(preferences, permissions);
        reopenWindow();
        said = banner("preferences");
        trigger("themeLight");
        EXPECT_TRUE(window->close());
        return std::string(mapFile(preferences).text());
    };
    fs::create_directories(preferences.parent_path());
    for (const char* kept : {"window.json.damaged", "window.json-2.damaged"}) {
        EXPECT_THAT(afterARun(std::string("{") + kept), HasSubstr("light"));
        EXPECT_THAT(said, AllOf(HasSubstr("was damaged"), HasSubstr(kept)));
        EXPECT_EQ(mapFile(preferences.parent_path() / kept).text(), std::string("{") + kept);
    }
    EXPECT_THAT(
        afterARun(R"({"version": 1, "recent": [1, {}], "geometry": "AdnQywAD", "theme": 4, "later": 1})"),
        AllOf(HasSubstr("light"), HasSubstr("later")));
    EXPECT_EQ(said, "");
    EXPECT_EQ(afterARun(R"({"version": 2})"), R"({"version": 2})");
    EXPECT_THAT(said, HasSubstr("newer fxsleuth"));
    EXPECT_THAT(afterARun(R"({"version": 1})", fs::perms::owner_read), Not(HasSubstr("light")));
}

TEST_F(Desktop, ConvertersAreSetUpFromTheWindow) {
    fs::create_directory(inFolder("bin"));
    const fs::path manager = inFolder("bin/micromamba");
    const Variable path("PATH", inFolder("bin").string() + ":" + qgetenv("PATH").toStdString());
    const fs::path environment = inFolder("home/environments/onnx");
    open(model);
    const QString waiting = session().shown()->problem;
    EXPECT_THAT(waiting.toStdString(), HasSubstr("converters install onnx"));
    key("Ctrl+,");
    EXPECT_EQ(label("state-onnx"), "Not installed");
    EXPECT_EQ(label("state-builtin-circle"), "Converts only");

    writeProgram(manager, "mkdir -p \"$5\"; echo 'no route to the channel' >&2; exit 1");
    answer("install-onnx");
    EXPECT_THAT(label("convertersMessage"), HasSubstr("no route to the channel"));

    writeProgram(manager, "mkdir -p \"$5\"; echo 'Linking torch'; exec sleep 600");
    press("install-onnx");
    ASSERT_TRUE(eventually([&] { return label("convertersMessage").ends_with("Linking torch"); }));
    answer("cancelInstall");
    EXPECT_THAT(label("convertersMessage"), StartsWith("Cancelled"));
    EXPECT_FALSE(fs::exists(environment));

    // An environment with the packages' records, and none of their code.
    writeProgram(manager,
                 quoteForShell(installation::tool("python").string()) + R"sh( -m venv --without-pip "$5"
        cd "$("$5"/bin/python -c 'import site; print(site.getsitepackages()[0])')" || exit 1
        for name in onnx onnxscript onnxruntime torch; do
            mkdir $name-9.9.dist-info
            printf 'Name: %s\nVersion: 9.9\n' $name > $name-9.9.dist-info/METADATA
        done)sh");
    answer("install-onnx");
    EXPECT_EQ(label("state-onnx"), "Ready");
    EXPECT_THAT(label("versions-onnx"), HasSubstr("onnxruntime 9.9"));
    EXPECT_EQ(label("readiness-onnx"), "Ready");
    EXPECT_NE(session().shown()->problem, waiting);

    const fs::path python = environment / "bin/python";
    answerDialog("usePython-tico", python);
    EXPECT_THAT(label("convertersMessage"), HasSubstr("pip install --upgrade tico onert"));
    EXPECT_EQ(session().settings().converter.python, "");
    answerDialog("usePython-onnx", python);
    EXPECT_EQ(session().settings().converter.python, python);

    writeFile(inFolder("mine.py"), "");
    answerDialog("choosePipeline", inFolder("mine.py"));
    EXPECT_EQ(session().settings().converter.name, inFolder("mine.py"));
}

} // namespace
} // namespace fxsleuth::app

#include "core/support/text.h"
#include "tests/app/window/desktop_fixture.h"

#include <QClipboard>
#include <QMenu>

namespace fxsleuth::app {
namespace {

using testing::Not;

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

TEST_F(Desktop, ClosingStopsAnInstallationOnceTheUserAgrees) {
    fs::create_directory(inFolder("bin"));
    const Variable path("PATH", inFolder("bin").string() + ":" + qgetenv("PATH").toStdString());
    writeProgram(inFolder("bin/micromamba"), "mkdir -p \"$5\"; exec sleep 600");
    const fs::path environment = inFolder("home/environments/onnx");
    open(model);
    notes->word = "found";
    key("Ctrl+,");
    press("install-onnx");
    ASSERT_TRUE(eventually([&] { return fs::exists(environment); }));

    EXPECT_FALSE(window->close());
    press("stopInstalling");
    press("discardFindings");
    ASSERT_TRUE(eventually([&] { return !window->isVisible(); }));
    window.reset();
    EXPECT_TRUE(eventually([&] { return !fs::exists(environment); }));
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
    EXPECT_FALSE(window->close());
    EXPECT_TRUE(asks("installQuestion"));
    press("cancelQuestion");
    EXPECT_TRUE(window->isVisible());
    EXPECT_TRUE(fs::exists(environment));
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

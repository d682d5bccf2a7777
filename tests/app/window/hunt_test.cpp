#include "app/window/hunt/trial_chart.h"
#include "core/support/text.h"
#include "tests/app/window/window_fixture.h"

#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QMenu>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QTreeView>
#include <fmt/ranges.h>

#include <random>

namespace fxsleuth::app {
namespace {

using testing::ElementsAre;
using viewers::OriginSet;

const OriginSet kGate{"sigmoid", "add_2", "special_zeta", "mul"};

class HuntWindow : public Window {
protected:
    void openExample() {
        window->session().open(example());
        settle();
        QObject::connect(&window->session(), &Session::commandStarted,
                         [this](const auto& words) { command = fmt::to_string(fmt::join(words, " ")); });
    }

    /// Neither is under test, and both take time.
    void skipShrinkingAndReplay() {
        press("huntOptions");
        for (const char* name : {"shrink", "replay"})
            click(find<QCheckBox>(name), {6, find<QCheckBox>(name)->height() / 2.0});
        find<QSpinBox>("jobs")->stepUp();
        QTest::keyClick(find<QWidget>("huntOptionsPopup"), Qt::Key_Escape);
    }

    void typeScript(const std::string& script) {
        find<QComboBox>("predicate")->setCurrentText("Script failure");
        EXPECT_FALSE(find<QPushButton>("minify")->isEnabled());
        QTest::keyClicks(find<QLineEdit>("script"), QString::fromStdString(script));
    }

    /// Starts a hunt whose script calls `count` candidates bad, and the later ones once the file "go" exists.
    void minifyUntilStuck(int count) {
        skipShrinkingAndReplay();
        typeScript(fmt::format("cd {0}; echo {{}} >>log; [ $(wc -l <log) -le {1} ] && exit 1; touch stuck; "
                               "until [ -e go ]; do sleep 0.05; done; exit 1",
                               quoteForShell(folder.path().string()), count));
        press("minify");
        ASSERT_TRUE(
            eventually([&] { return fs::exists(folder.path() / "stuck") && rows("trials") == count; }));
    }

    void shortcut(const char* keys) {
        window->activateWindow();
        graph()->setFocus();
        ASSERT_TRUE(eventually([&] { return graph()->hasFocus(); }));
        QTest::keySequence(graph(), QKeySequence(keys));
        settle();
    }

    int rows(const QString& list) const { return find<QTreeView>(list)->model()->rowCount(); }

    QPoint clickRow(const QString& list, int row) {
        auto* view = find<QTreeView>(list);
        view->scrollTo(view->model()->index(row, 0));
        const QPoint point = view->visualRect(view->model()->index(row, 1)).center();
        click(view->viewport(), point);
        return point;
    }

    std::string account() const { return find<QPlainTextEdit>("huntAccount")->toPlainText().toStdString(); }
    const viewers::Marks& marks() const { return selection().marks(); }
    Feature& feature() const {
        const auto& features = window->workbench().features();
        return **std::ranges::find(features, QString("hunt"), &Feature::objectName);
    }

    std::string command;
};

TEST_F(HuntWindow, MinifiesListsTrialsAndExports) {
    EXPECT_FALSE(find<QPushButton>("minify")->isEnabled());
    openExample();
    const size_t wholeSize = shownNodeCount();
    selection().select({});
    shortcut("Ctrl+M");
    EXPECT_THAT(command, AllOf(StartsWith("minify "), HasSubstr("zeta_net.pt2"), HasSubstr("-o repro")));
    EXPECT_THAT(banner("minifyStatus"), AllOf(StartsWith("Minified: 1 of"), HasSubstr("builtin")));
    EXPECT_EQ(shownNodeCount(), wholeSize);
    EXPECT_THAT(marks().culprits, ElementsAre("special_zeta"));
    EXPECT_FALSE(marks().suspects);
    EXPECT_THAT(selection().selected(), ElementsAre("special_zeta"));
    EXPECT_TRUE(QRectF(graph()->rect()).contains(graph()->rectOf(item("special_zeta"))));
    EXPECT_EQ(rows("culprits"), 1);
    EXPECT_THAT(account(), AllOf(StartsWith("Culprit 1: fails in lower"), HasSubstr("special_zeta: aten.")));
    EXPECT_TRUE(feature().hasUnsavedWork());

    auto* chart = static_cast<TrialChart*>(find<QWidget>("trialChart"));
    EXPECT_LT(chart->markOf(0).y(), chart->markOf(1).y());
    click(chart, chart->markOf(0));
    EXPECT_THAT(account(), AllOf(StartsWith("Trial 1: fails in lower · 21 nodes"), HasSubstr("no lowering")));
    trigger("selectTrialNodes");
    EXPECT_EQ(selection().selected().size(), wholeSize);
    const QPoint second = clickRow("trials", 1);
    EXPECT_THAT(account(), StartsWith("Trial 2"));
    QTest::mouseDClick(find<QTreeView>("trials")->viewport(), Qt::LeftButton, {}, second);
    EXPECT_THAT(selection().selected(), ElementsAre("special_zeta"));

    press("copy");
    settle();
    EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(), HasSubstr("special_zeta"));

    writeFile(folder.path() / "result.json", "someone else's");
    answerDialog("export", folder.path());
    EXPECT_THAT(banner("message"), StartsWith("Cannot export"));
    EXPECT_TRUE(feature().hasUnsavedWork());
    fs::remove(folder.path() / "result.json");
    answerDialog("export", folder.path());
    EXPECT_THAT(banner("message"), StartsWith("Exported"));
    EXPECT_THAT(command, HasSubstr("-o " + folder.path().string()));
    EXPECT_FALSE(feature().hasUnsavedWork());
    const Model repro = Model::open(folder.path() / "culprit-1/repro.pt2");
    ASSERT_EQ(repro.graph().nodes.size(), 1);
    EXPECT_EQ(repro.graph().nodes[0].name, "special_zeta");

    press("showCulprit");
    settle();
    EXPECT_EQ(shownNodeCount(), 1);
    EXPECT_THAT(banner("verdict"), StartsWith("Does not convert"));
    press("showWhole");
    settle();
    EXPECT_EQ(shownNodeCount(), wholeSize);
    EXPECT_THAT(marks().culprits, ElementsAre("special_zeta"));
}

TEST_F(HuntWindow, HuntsByHandWithUndo) {
    openExample();
    skipShrinkingAndReplay();
    const OriginSet stem = graph()->tree()->originsUnder(item("stem"));
    selection().select(stem);
    shortcut("Ctrl+T");
    EXPECT_THAT(command, AllOf(StartsWith("check "), HasSubstr("--within stem")));
    EXPECT_THAT(banner("minifyStatus"), StartsWith("The selection passes: 2 nodes"));
    EXPECT_FALSE(marks().suspects);
    press("ruleOutTested");
    ASSERT_TRUE(marks().suspects);
    EXPECT_EQ(marks().suspects->size(), shownNodeCount() - stem.size());
    const OriginSet rest = *marks().suspects;
    EXPECT_TRUE(feature().hasUnsavedWork());
    feature().saver()().onSaved();
    EXPECT_FALSE(feature().hasUnsavedWork());

    selection().select(kGate);
    EXPECT_TRUE(find<QMenu>("selectionMenu")->actions().contains(find<QAction>("testSelection")));
    shortcut("Ctrl+T");
    EXPECT_THAT(banner("minifyStatus"), StartsWith("The selection fails: 4 of 21 nodes left"));
    EXPECT_EQ(marks().suspects, kGate);
    EXPECT_EQ(rows("trials"), 2);
    trigger("ruleOut");
    EXPECT_THAT(banner("message"), StartsWith("No suspect would be left"));
    shortcut("Ctrl+Z");
    EXPECT_EQ(marks().suspects, rest);
    EXPECT_EQ(rows("trials"), 1);
    shortcut("Ctrl+Shift+Z");
    EXPECT_EQ(marks().suspects, kGate);
    EXPECT_EQ(rows("trials"), 2);

    selection().select({"sigmoid"});
    shortcut("Ctrl+P");
    EXPECT_THAT(marks().pinned, ElementsAre("sigmoid"));
    press("minify");
    settle();
    EXPECT_THAT(command, AllOf(HasSubstr("--within "), HasSubstr("--pin sigmoid")));
    EXPECT_THAT(banner("minifyStatus"), AllOf(StartsWith("Minified: 2 of 21"), HasSubstr("with 1 pinned")));
    EXPECT_THAT(marks().culprits, ElementsAre("special_zeta"));
    EXPECT_GT(rows("trials"), 2);
    shortcut("Ctrl+Z");
    EXPECT_TRUE(marks().culprits.empty());
    EXPECT_EQ(rows("trials"), 2);
    selection().select({"sigmoid"});
    shortcut("Ctrl+P");
    EXPECT_TRUE(marks().pinned.empty());
    press("undim");
    EXPECT_FALSE(marks().suspects);

    selection().select(stem);
    shortcut("Ctrl+Shift+M");
    EXPECT_THAT(command, AllOf(StartsWith("minify "), HasSubstr("--within stem")));
    EXPECT_THAT(banner("message"), AllOf(StartsWith("Nothing to minify"), HasSubstr("builtin")));
    EXPECT_FALSE(marks().suspects);
    trigger("suspectOnly");
    EXPECT_EQ(marks().suspects, stem);
    trigger("startOver");
    EXPECT_EQ(rows("trials"), 0);
    EXPECT_TRUE(find<QPushButton>("minifyFromPanel")->isVisible());
    shortcut("Ctrl+Z");
    EXPECT_EQ(rows("trials"), 3);
}

TEST_F(HuntWindow, ATestAfterANewCheckUsesThePipelineAsItIsNow) {
    const fs::path pipeline = folder.path() / "pipeline.py";
    openExample();
    minifier::HuntSettings settings;
    settings.converter = {.name = pipeline.string(), .python = installation::tool("python")};
    window->session().setSettings(settings);
    for (const std::string cause : {"as first written", "as edited"}) {
        writeFile(pipeline, "def convert(program):\n    raise RuntimeError('" + cause + "')\n");
        trigger("check");
        press("stop");
        selection().select({"sigmoid"});
        shortcut("Ctrl+T");
        // The traceback quotes the file as it is now, whichever version ran.
        EXPECT_THAT(account(), HasSubstr("RuntimeError: " + cause));
    }
}

TEST_F(HuntWindow, PausesResumesAndKeepsTheBestWhenCancelled) {
    openExample();
    minifyUntilStuck(2);
    EXPECT_THAT(banner("minifyStatus"), AllOf(StartsWith("Minifying: Down to"), HasSubstr("trial 2")));
    ASSERT_TRUE(marks().suspects);
    EXPECT_LT(marks().suspects->size(), shownNodeCount());
    EXPECT_TRUE(feature().hasUnsavedWork());
    EXPECT_EQ(feature().saver()().state.at("trials").size(), 2);

    // The hunt keeps the script that it started with.
    find<QLineEdit>("script")->setText("exit 0; {}");
    press("pause");
    writeFile(folder.path() / "go", "");
    settle();
    EXPECT_THAT(banner("minifyStatus"), AllOf(StartsWith("Paused"), HasSubstr("trial 3")));
    EXPECT_THAT(account(), StartsWith("Trial 3: fails"));
    for (const char* file : {"go", "stuck"})
        fs::remove(folder.path() / file);
    press("pause");
    ASSERT_TRUE(eventually([&] { return fs::exists(folder.path() / "stuck"); }));

    const std::optional<OriginSet> best = marks().suspects;
    shortcut("Ctrl+.");
    EXPECT_THAT(banner("minifyStatus"), AllOf(StartsWith("Best so far"), HasSubstr("script")));
    EXPECT_EQ(marks().suspects, best);
    EXPECT_TRUE(find<QPushButton>("export")->isVisible());
    const SavedPart stopped = feature().saver()();
    press("undim");
    EXPECT_FALSE(marks().suspects);
    feature().loader()(stopped, *window->session().wholeModel())();
    EXPECT_EQ(marks().suspects, best);
    EXPECT_THAT(banner("minifyStatus"), StartsWith("Best so far"));
}

TEST_F(HuntWindow, FindsAllCulpritsAndRestoresThem) {
    openExample();
    skipShrinkingAndReplay();
    find<QCheckBox>("findAll")->click();
    typeScript("echo judged; ! grep -qa -e aten.sigmoid -e aten.linear {}");
    QTest::keyClick(find<QLineEdit>("script"), Qt::Key_Return);
    settle();
    EXPECT_THAT(banner("minifyStatus"), StartsWith("Minified: 2 culprits"));
    EXPECT_THAT(marks().culprits, ElementsAre("linear", "sigmoid"));
    selection().select({"mul"});
    trigger("pin");
    const int trialCount = rows("trials");
    EXPECT_TRUE(feature().hasUnsavedWork());
    trigger("saveSession");
    answerDialog(folder.path() / "hunt.fxsleuth");
    EXPECT_FALSE(feature().hasUnsavedWork());

    reopenWindow();
    open(folder.path() / "hunt.fxsleuth");
    press("declineCode");
    settle();
    EXPECT_FALSE(feature().hasUnsavedWork());
    EXPECT_THAT(banner("minifyStatus"), HasSubstr("without the code that judged this"));
    EXPECT_EQ(rows("trials"), trialCount);
    EXPECT_THAT(marks().culprits, ElementsAre("linear", "sigmoid"));
    EXPECT_THAT(marks().pinned, ElementsAre("mul"));
    const OriginSet first = selection().selected();
    clickRow("culprits", 1);
    EXPECT_THAT(account(), StartsWith("Culprit 2"));
    EXPECT_NE(selection().selected(), first);
    answerDialog("export", folder.path());
    EXPECT_TRUE(fs::exists(folder.path() / "culprit-2/repro.pt2"));
    auto* chart = static_cast<TrialChart*>(find<QWidget>("trialChart"));
    click(chart, chart->markOf(0));
    EXPECT_THAT(account(), HasSubstr("judged"));

    SavedPart part = feature().saver()();
    for (const Json& pins : {Json{{20, 2}}, Json{{3, 1}, {3, 1}}, Json("mul")}) {
        part.state["pinned"] = pins;
        EXPECT_THROW(feature().loader()(part, *window->session().wholeModel()), Error) << pins;
    }
}

TEST_F(HuntWindow, ControlsAndSettingsFollowEachOther) {
    openExample();
    minifier::HuntSettings settings = window->session().settings();
    settings.predicate = {
        .kind = minifier::PredicateSettings::Kind::Emits, .operatorName = "ADD", .match = "("};
    settings.budget.trials = 50;
    window->session().setSettings(settings);
    EXPECT_EQ(find<QComboBox>("predicate")->currentText().toStdString(), "Emits operator");
    EXPECT_EQ(find<QLineEdit>("operator")->text().toStdString(), "ADD");
    EXPECT_EQ(find<QSpinBox>("budgetTrials")->value(), 50);
    EXPECT_LT(find<QWidget>("huntControls")->sizeHint().width(), 480);
    const QSize least = find<QDockWidget>("huntPanel")->widget()->minimumSizeHint();
    EXPECT_LT(least.width(), 1366 / 2) << "it must fit beside another panel on a small screen";
    EXPECT_LT(least.height(), 140);

    press("minify");
    settle();
    EXPECT_THAT(banner("message"), StartsWith("Cannot minify"));
    EXPECT_FALSE(find<QAction>("undo")->isEnabled());

    find<QLineEdit>("match")->clear();
    find<QSpinBox>("budgetSeconds")->setValue(600);
    skipShrinkingAndReplay();
    find<QComboBox>("predicate")->setCurrentText("Has operator");
    press("minify");
    settle();
    EXPECT_THAT(command, AllOf(HasSubstr("--predicate op=ADD"), HasSubstr("--budget 50"),
                               HasSubstr("--no-shrink"), HasSubstr("--jobs 1")));
    EXPECT_EQ(window->session().settings().budget.time, Seconds(600));
    EXPECT_THAT(banner("minifyStatus"), HasSubstr("aten.add.Tensor"));
}

TEST_F(HuntWindow, AnotherFileOrClosingEndsTheHunt) {
    openExample();
    minifyUntilStuck(1);
    const auto lastCandidate = [&] {
        const std::string log(mapFile(folder.path() / "log").text());
        return fs::path(split(trim(log), '\n').back());
    };
    window->session().open(test::featureProgram("cnn"));
    EXPECT_TRUE(eventually([&] { return !fs::exists(lastCandidate()); }));
    settle();
    EXPECT_EQ(banner("minifyStatus"), "");
    EXPECT_EQ(rows("trials"), 0);
    EXPECT_FALSE(marks().suspects);
    EXPECT_FALSE(feature().hasUnsavedWork());

    for (const char* file : {"log", "stuck"})
        fs::remove(folder.path() / file);
    press("minify");
    ASSERT_TRUE(eventually([&] { return fs::exists(folder.path() / "stuck"); }));
    EXPECT_TRUE(fs::exists(lastCandidate()));
    window.reset();
    EXPECT_TRUE(eventually([&] { return !fs::exists(lastCandidate()); }));
}

TEST(TrialLog, StaysSmallAndLosesNoNode) {
    constexpr size_t kModelSize = 9000;
    const NodeIndex index(Model::open(example()));
    const minifier::Progress noisy{.log = "first" + std::string(256 << 10, '.') + "last"};
    std::mt19937 random(1);
    TrialLog log;
    for (int trial = 0; trial < 1000; ++trial) {
        minifier::NodeSet nodes;
        for (size_t node = random() % 100; node < kModelSize; node += random() % 50 == 0 ? 300 : 1)
            nodes.push_back(node);
        TrialRecord record = TrialRecord::of(noisy, index);
        record.setNodes(nodes);
        ASSERT_EQ(trialFromJson(toJson(record), kModelSize).nodes(), nodes);
        log.add(std::move(record));
    }
    size_t bytes = 0;
    for (const TrialRecord& record : log.records())
        bytes += record.log.capacity() + record.members.capacity() / 8;
    EXPECT_LT(bytes, 10 << 20);
    EXPECT_TRUE(log.records().front().wasLogDropped);
    EXPECT_THAT(log.records().back().log, AllOf(StartsWith("first"), testing::EndsWith("last")));
}

} // namespace
} // namespace fxsleuth::app

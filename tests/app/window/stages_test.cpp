#include "app/window/desktop/session_file.h"
#include "tests/app/window/window_fixture.h"
#include "viewers/stages/chip.h"

#include <QComboBox>
#include <QContextMenuEvent>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;
using viewers::GraphView;
using viewers::ListingView;
using viewers::Tint;

constexpr const char* kLeft = "leftPane";
constexpr const char* kRight = "rightPane";

class Stages : public Window {
protected:
    template <typename Widget>
    Widget* in(const char* pane, const QString& name = {}) const {
        auto* widget = find<QWidget>(pane)->findChild<Widget*>(name);
        if (widget == nullptr)
            throw std::out_of_range("no such widget: " + name.toStdString());
        return widget;
    }

    void push(const char* pane, const QString& name) {
        auto* button = in<QToolButton>(pane, name);
        click(button, button->rect().center());
        settle();
    }

    /// Does not wait for the check that it may start.
    void chooseSource(const char* pane, const QString& title) {
        QMenu* menu = in<QToolButton>(pane, "source")->menu();
        menu->popup({});
        const QList<QAction*> entries = menu->actions();
        const auto entry = std::ranges::find(entries, title, &QAction::text);
        ASSERT_NE(entry, entries.end()) << title.toStdString();
        click(menu, menu->actionGeometry(*entry).center());
    }

    void chooseStage(const char* pane, const QString& name) {
        auto* list = in<QListWidget>(pane);
        const QListWidgetItem* entry = list->findItems(name, Qt::MatchExactly).at(0);
        list->scrollToItem(entry);
        click(list->viewport(), list->visualItemRect(entry).center());
        settle();
    }

    std::vector<std::string> listed(const char* pane) const {
        std::vector<std::string> names;
        const auto* list = in<QListWidget>(pane);
        for (int row = 0; row < list->count(); ++row) {
            if (!list->isRowHidden(row))
                names.push_back(list->item(row)->text().toStdString());
        }
        return names;
    }

    std::string stage(const char* pane) const {
        return in<QListWidget>(pane)->currentItem()->text().toStdString();
    }
    std::string title(const char* pane) const {
        return in<QToolButton>(pane, "source")->text().toStdString();
    }
    std::string text(const char* pane) const { return toText(in<ListingView>(pane)->lines()); }

    /// Empty if the strip is hidden.
    std::string summary(const char* pane, const QString& strip) const {
        const auto* widget = in<QWidget>(pane, strip);
        return widget->isVisible() ? widget->accessibleName().toStdString() : "";
    }

    int rowWith(std::string_view words) const {
        const std::vector<Line>& lines = listing()->lines();
        return static_cast<int>(
            std::ranges::find_if(lines,
                                 [&](const Line& line) { return line.text.find(words) != line.text.npos; }) -
            lines.begin());
    }

    QImage pictureOfRow(int row) const {
        return listing()->viewport()->grab(listing()->rectOf(row)).toImage();
    }

    static bool hasColor(const QImage& picture, const QColor& color) {
        for (int x = 0; x < picture.width(); ++x) {
            if (picture.pixelColor(x, picture.height() / 2).rgb() == color.rgb())
                return true;
        }
        return false;
    }
};

TEST_F(Stages, TheListGrowsMarksFiltersAndSteps) {
    size_t listedWhileConverting = 0;
    QObject::connect(&window->session(), &Session::stateChanged, window.get(), [&] {
        if (const Document* shown = window->session().shown(); shown != nullptr && !shown->conversion)
            listedWhileConverting = listed(kRight).size();
    });
    open(example());
    EXPECT_GT(listedWhileConverting, 5);
    auto* list = in<QListWidget>(kRight);
    const auto tip = [&](const QString& name) {
        return list->findItems(name, Qt::MatchExactly).at(0)->toolTip().toStdString();
    };
    EXPECT_THAT(tip("fold-batch-norm"), testing::ContainsRegex("changed the graph in .+s<"));
    EXPECT_THAT(tip("inline-regions"), HasSubstr("changed nothing"));
    EXPECT_THAT(list->item(list->count() - 1)->toolTip().toStdString(), HasSubstr("failed"));
    EXPECT_EQ(list->currentRow(), list->count() - 2);

    open(test::featureProgram("cnn"));
    push(kRight, "changedOnly");
    const std::vector<std::string> changed = listed(kRight);
    EXPECT_THAT(changed, AllOf(Contains("lower"), Not(Contains("inline-regions"))));
    chooseStage(kRight, "exported");
    for (size_t row = 1; row < changed.size(); ++row) {
        const std::string before = text(kRight);
        QTest::keyClick(list, Qt::Key_Down);
        settle();
        EXPECT_EQ(stage(kRight), changed[row]);
        EXPECT_NE(text(kRight), before) << changed[row];
    }
    push(kRight, "changedOnly");
    QTest::keyClicks(in<QLineEdit>(kRight, "stageFilter"), "FUSE-");
    EXPECT_THAT(listed(kRight), ElementsAre("fuse-operators", "fuse-activations", "fuse-quantisation"));
    chooseStage(kRight, "fuse-operators");
    graph()->setFocus();
    key("Alt+Up");
    EXPECT_EQ(stage(kRight), "fuse-operators");
    key("Alt+Down");
    EXPECT_EQ(stage(kRight), "fuse-activations");

    find<QComboBox>("precision")->setCurrentText("fp16");
    settle();
    EXPECT_EQ(stage(kRight), "fuse-activations") << "the choice outlasts the conversion";
}

TEST_F(Stages, EitherPaneShowsAGraphOrTextWithOneSelection) {
    open(test::featureProgram("cnn"));
    push(kLeft, "asText");
    push(kRight, "asGraph");
    ASSERT_EQ(listing(), in<ListingView>(kLeft));
    ASSERT_EQ(graph(), in<GraphView>(kRight));
    const int conv = rowWith("aten.conv2d");
    click(listing()->viewport(), listing()->rectOf(conv).center());
    settle();
    EXPECT_THAT(graph()->emphasis().selected, Contains(item("CONV_2D")));
    selection().select({});
    click(graph(), graph()->rectOf(item("CONV_2D")).center());
    EXPECT_THAT(selectedLines(), AllOf(HasSubstr("aten.conv2d"), HasSubstr("aten.batch_norm")));

    const double height = graph()->rectOf(item("CONV_2D")).height();
    key("Ctrl+-");
    const QRectF place = graph()->rectOf(item("CONV_2D"));
    EXPECT_LT(place.height(), height);
    key("Alt+Up");
    EXPECT_EQ(graph()->rectOf(item("CONV_2D")), place);
    trigger("exportPicture");
    answerDialog(folder.path() / "stage.svg");
    EXPECT_THAT(std::string(mapFile(folder.path() / "stage.svg").text()), HasSubstr(">CONV_2D<"));
    trigger("exportPicture");
    answerDialog(folder.path() / "stage.jpg");
    EXPECT_THAT(banner("message"), HasSubstr(".svg or .png"));

    selection().select({});
    const viewers::OriginSet origins{listing()->lines()[conv].node};
    const QImage plain = pictureOfRow(conv);
    using viewers::Marks;
    for (const auto& [kind, color] : {std::pair(&Marks::culprits, viewers::colors().failure),
                                      {&Marks::pinned, viewers::colors().op},
                                      {&Marks::matches, viewers::colors().warningWash}}) {
        selection().mark(kind, origins);
        EXPECT_TRUE(hasColor(pictureOfRow(conv).copy(plain.width() - 50, 0, 50, 8), color));
        selection().mark(kind, {});
    }
    selection().mark(&Marks::heat, {{*origins.begin(), {0.75, "2e-2"}}});
    EXPECT_TRUE(hasColor(pictureOfRow(conv), viewers::heatColor(0.75)));
    selection().mark(&Marks::heat, {});
    selection().mark(&Marks::suspects, origins);
    EXPECT_EQ(pictureOfRow(conv), plain);
    selection().mark(&Marks::suspects, viewers::OriginSet());
    EXPECT_NE(pictureOfRow(conv), plain);

    QContextMenuEvent rightClick(QContextMenuEvent::Mouse, listing()->rectOf(conv).center(), {});
    QApplication::sendEvent(listing()->viewport(), &rightClick);
    EXPECT_EQ(selection().selected(), origins);
    EXPECT_TRUE(find<QMenu>("selectionMenu")->isVisible());
    find<QMenu>("selectionMenu")->close();

    in<GraphView>(kRight)->setFocus();
    key("Ctrl+G");
    EXPECT_TRUE(in<ListingView>(kRight)->hasFocus());
    EXPECT_FALSE(find<QAction>("exportPicture")->isEnabled());
}

TEST_F(Stages, ADiffShowsWhatAPassDidInTextAndOnTheGraph) {
    open(test::featureProgram("cnn"));
    chooseStage(kRight, "inline-regions");
    key("Ctrl+D");
    EXPECT_EQ(summary(kRight, "changes"), "No change");
    EXPECT_FALSE(find<QAction>("nextChange")->isEnabled());

    chooseStage(kRight, "fold-batch-norm");
    EXPECT_THAT(summary(kRight, "changes"), HasSubstr("other lines"));
    key("F7");
    EXPECT_THAT(selection().selected(), ElementsAre("batch_norm")) << "the bias of conv2d is skipped";

    chooseStage(kRight, "fuse-activations");
    const std::string counts = summary(kRight, "changes");
    EXPECT_THAT(counts, StartsWith("−1 ~1 "));
    const int relu = rowWith("tfl.RELU(");
    EXPECT_EQ(listing()->listing().styles.at(relu).change, Tint::Kind::Removed);
    key("F7");
    EXPECT_THAT(listing()->selectedRows(), Contains(relu));
    EXPECT_TRUE(hasColor(pictureOfRow(relu), viewers::colors().failureWash));
    EXPECT_THAT(graph()->emphasis().selected, Contains(item("relu_")));

    push(kRight, "asGraph");
    EXPECT_EQ(summary(kRight, "changes"), counts);
    const auto* stageGraph = in<GraphView>(kRight);
    const viewers::ItemId removed = test::itemTitled(*stageGraph->tree(), "RELU");
    EXPECT_TRUE(stageGraph->marks().has(viewers::Mark::Removed, removed));
    push(kRight, "next");
    EXPECT_FALSE(stageGraph->marks().has(viewers::Mark::Selected, removed));
    EXPECT_THAT(details(), AllOf(HasSubstr("after fuse-activations"), Not(HasSubstr("(removed)"))));
    push(kRight, "next");
    EXPECT_TRUE(stageGraph->marks().has(viewers::Mark::Selected, removed));
    EXPECT_THAT(details(), HasSubstr("gone after fuse-activations"));

    push(kRight, "asDiff");
    EXPECT_EQ(summary(kRight, "changes"), "");
    EXPECT_TRUE(stageGraph->tints().empty());
}

TEST_F(Stages, TwoConvertersAreComparedAndASessionBringsThemBack) {
    open(test::featureProgram("cnn"));
    chooseSource(kLeft, "builtin-circle");
    EXPECT_THAT(banner("leftPaneVerdict"), StartsWith("Converting: builtin-circle"));
    in<QPushButton>(kLeft, "stopPane")->click();
    EXPECT_THAT(banner("leftPaneVerdict"), HasSubstr("stopped"));
    EXPECT_FALSE(window->session().isBusy());
    in<QPushButton>(kLeft, "checkPaneAgain")->click();
    settle();
    EXPECT_THAT(banner("leftPaneVerdict"), HasSubstr("builtin-circle"));
    EXPECT_THAT(listed(kLeft), Contains("adapt-to-circle"));
    EXPECT_THAT(banner("verdict"), StartsWith("Passes: builtin:"));
    EXPECT_THAT(find<QPlainTextEdit>("commands")->toPlainText().toStdString(),
                testing::EndsWith("cnn.pt2 --converter builtin-circle"));

    chooseStage(kLeft, "lower");
    push(kRight, "asDiff");
    in<QAction>(kRight, "againstOtherPane")->trigger();
    chooseStage(kRight, "lower");
    EXPECT_EQ(summary(kRight, "changes"), "No change");
    chooseStage(kLeft, "fuse-activations");
    const std::string counts = summary(kRight, "changes");
    EXPECT_THAT(counts, StartsWith("+1 "));

    const fs::path file = folder.path() / "both.fxsleuth";
    trigger("saveSessionAs");
    answerDialog(file);
    open(example());
    EXPECT_EQ(title(kLeft), "Model ▾");
    EXPECT_EQ(banner("leftPaneVerdict"), "");
    open(file);
    EXPECT_EQ(title(kLeft), "builtin-circle ▾");
    EXPECT_EQ(stage(kLeft), "fuse-activations");
    EXPECT_TRUE(in<GraphView>(kLeft)->isVisible());
    EXPECT_EQ(summary(kRight, "changes"), counts);

    SavedSession edited = readSession(file, {});
    edited.parts.at("stages").state["left"]["converter"] = (folder.path() / "pipeline.py").string();
    writeSession(edited, file, {});
    open(file);
    EXPECT_EQ(title(kLeft), "builtin ▾");
    EXPECT_EQ(banner("leftPaneVerdict"), "");
}

TEST_F(Stages, ASubgraphHasStagesOfItsOwn) {
    open(example());
    chooseSource(kLeft, "builtin-circle");
    settle();
    EXPECT_THAT(banner("leftPaneVerdict"), StartsWith("Does not convert"));
    window->session().showSubgraph(makeDocument(Model::open(test::featureProgram("cnn"))));
    settle();
    EXPECT_THAT(banner("leftPaneVerdict"), Not(HasSubstr("Does not convert")));
    EXPECT_THAT(text(kRight), AllOf(HasSubstr("tfl.CONV_2D"), Not(HasSubstr("zeta"))));
    window->session().showSubgraph(nullptr);
    settle();
    EXPECT_THAT(text(kRight), HasSubstr("zeta"));
}

TEST_F(Stages, AnArtifactShowsItsPartitionsAndFallbacks) {
    open(test::artifactFile("partitions.pte"));
    for (const char* pane : {kLeft, kRight})
        EXPECT_EQ(summary(pane, "partitions"), "P1 P2 1 fallback erf · 2 operators delegated");
    EXPECT_EQ(graph()->marks().partitionsOf(item("Sigmoid")).first, 1);
    EXPECT_TRUE(graph()->marks().has(viewers::Mark::Fallback, item("erf")));
    EXPECT_TRUE(hasColor(pictureOfRow(rowWith("xnn.Sigmoid")), viewers::colorOf({Tint::Kind::Delegated, 1})));
    EXPECT_TRUE(hasColor(pictureOfRow(rowWith("aten.erf")), viewers::colors().warningWash));
    key("F7");
    EXPECT_THAT(listing()->selectedRows(), ElementsAre(rowWith("aten.erf")));
    EXPECT_FALSE(find<QAction>("toggleDiff")->isEnabled());

    chooseStage(kRight, "Delegates");
    push(kRight, "asGraph");
    EXPECT_THAT(text(kRight), HasSubstr("Xnnpack"));
    EXPECT_THAT(in<QLabel>(kRight, "linkNote")->text().toStdString(), HasSubstr("only as text"));

    open(test::artifactFile("methods.pte"));
    EXPECT_EQ(summary(kLeft, "partitions"), "");
    EXPECT_TRUE(graph()->tints().empty()) << "nothing falls back without a delegate";
}

/// ExecuTorch takes too long to start for this suite, so the stage is one of its artifacts, given origins.
TEST_F(Stages, TheModelTakesTheColoursOfTheOtherPanesPartitions) {
    Graph lowered = readArtifact(test::artifactFile("partitions.pte")).methods.at(0).graph;
    const Model model = Model::open(test::featureProgram("cnn"));
    const auto document = makeDocument(model.withOtherMethods({model}));
    for (size_t i = 0; i < lowered.nodes.size(); ++i)
        lowered.nodes[i].origins = {model.graph().nodes.at(i).name};
    document->conversion = {.stages = {{.name = "pte", .graph = std::make_shared<const Graph>(lowered)}}};
    document->verdict.emplace();
    window->session().adopt(document, {}, {});
    settle();
    EXPECT_EQ(graph()->tints(), (viewers::Tints{{"conv2d", {Tint::Kind::Delegated, 0}},
                                                {"batch_norm", {Tint::Kind::Fallback}},
                                                {"relu_", {Tint::Kind::Delegated, 1}}}));
    chooseStage(kRight, "exported");
    EXPECT_TRUE(graph()->tints().empty());
    EXPECT_THAT(in<QLabel>(kRight, "seriesNote")->text().toStdString(), HasSubstr("the first of 2 programs"));
}

} // namespace
} // namespace fxsleuth::app

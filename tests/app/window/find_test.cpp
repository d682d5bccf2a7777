#include "tests/app/window/window_fixture.h"
#include "viewers/navigation/module_model.h"
#include "viewers/navigation/row_list.h"
#include "viewers/stages/stage_pane.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QInputDialog>
#include <QMenu>
#include <QScrollBar>
#include <QTextBlock>
#include <QTreeView>

namespace fxsleuth::app {
namespace {

using viewers::OriginSet;

class FindWindow : public Window {
protected:
    void type(const QString& query) {
        key("Ctrl+F");
        QTest::keyClicks(window->focusWidget(), query);
        settle();
    }

    void select(const OriginSet& origins) {
        selection().select(origins);
        settle();
    }

    void clickRow(QAbstractItemView* view, const QModelIndex& index) {
        view->scrollTo(index);
        click(view->viewport(), view->visualRect(index).topLeft() + QPoint(30, 8));
        settle();
    }

    void clickRow(const QString& name, int row) { clickRow(list(name), list(name)->model()->index(row, 0)); }

    void clickLink(const QString& name, const QString& text) {
        auto* page = find<QTextEdit>(name);
        QTextCursor cursor(page->document());
        do
            cursor = page->document()->find(text, cursor);
        while (!cursor.isNull() && !cursor.charFormat().isAnchor());
        ASSERT_FALSE(cursor.isNull()) << text.toStdString() << " in " << page->toPlainText().toStdString();
        cursor.setPosition(cursor.selectionStart() + 1);
        page->setTextCursor(cursor);
        click(page->viewport(), page->cursorRect(cursor).center());
        settle();
    }

    viewers::RowList* list(const QString& name) const {
        return static_cast<viewers::RowList*>(find<QTableView>(name));
    }
    std::string currentRow(const QString& name) const {
        return list(name)->currentIndex().data().toString().toStdString();
    }
    std::string help() const { return find<QTextEdit>("findHelp")->toPlainText().toStdString(); }
    const OriginSet& selected() const { return selection().selected(); }
    const viewers::Marks& marks() const { return selection().marks(); }
};

TEST_F(FindWindow, SearchesTheModelItsStagesAndAnArtifact) {
    open(example());
    key("Ctrl+F");
    clickLink("findHelp", "op:conv");
    EXPECT_EQ(label("findCount"), "4 found");
    type("op:conv module:block shape:1,*,16,16 dtype:f32");
    const OriginSet convolutions{"conv2d_1", "conv2d_2", "conv2d_3"};
    EXPECT_EQ(marks().matches, convolutions);
    key("Return");
    EXPECT_EQ(selected(), OriginSet{"conv2d_1"});
    key("F3");
    EXPECT_EQ(label("findCount"), "2 of 3");
    EXPECT_THAT(currentRow("findResults"), HasSubstr("block2.residual.conv"));
    key("Shift+F3");
    key("Shift+F3");
    EXPECT_EQ(selected(), OriginSet{"conv2d_3"});
    press("selectHits");
    EXPECT_EQ(selected(), convolutions);

    find<QDockWidget>("findPanel")->close();
    EXPECT_EQ(marks().matches, OriginSet());
    key("F3");
    EXPECT_EQ(selected(), OriginSet{"conv2d_1"});
    EXPECT_EQ(marks().matches, convolutions);
    type("/(zeta/");
    EXPECT_THAT(help(), HasSubstr("is not a regular expression"));
    EXPECT_EQ(marks().matches, OriginSet());

    type("op:permute");
    clickLink("findHelp", "Search the stages too");
    clickRow("findResults", 0);
    EXPECT_THAT(currentRow("findResults"), HasSubstr("choose-layouts"));
    EXPECT_THAT(details(), AllOf(HasSubstr("aten.permute.default"), HasSubstr("after choose-layouts"),
                                 HasSubstr("aten.conv2d.default"), HasSubstr("in the model")));
    EXPECT_EQ(find<viewers::StagePane>("rightPane")->currentStage()->name, "choose-layouts");
    EXPECT_THAT(selectedLines(), HasSubstr("aten.permute"));

    type("op:conv");
    open(test::artifactFile("xnnpack.pte"));
    EXPECT_FALSE(find<QComboBox>("findScope")->isVisible());
    clickRow("findResults", 0);
    EXPECT_THAT(details(), HasSubstr("xnn.Conv2d"));
    EXPECT_TRUE(marks().matches.contains(*selected().begin()));
}

TEST_F(FindWindow, FollowsLinksTracesAndWalksTheModules) {
    open(example());
    clickLink("details", "%add_2");
    clickLink("details", "%sigmoid");
    EXPECT_EQ(selected(), OriginSet{"sigmoid"});
    key("Alt+Left");
    EXPECT_EQ(selected(), OriginSet{"add_2"});
    QTest::mouseClick(graph(), Qt::BackButton);
    EXPECT_EQ(selected(), OriginSet{"special_zeta"});
    EXPECT_FALSE(find<QAction>("goBack")->isEnabled());
    QTest::mouseClick(graph(), Qt::ForwardButton);
    key("Alt+Right");
    EXPECT_EQ(selected(), OriginSet{"sigmoid"});
    key("Alt+Left");
    clickLink("details", "special_zeta");
    EXPECT_FALSE(find<QAction>("goForward")->isEnabled());

    key("Ctrl+[");
    EXPECT_EQ(marks().traced, (OriginSet{"special_zeta", "add_2"}));
    key("Ctrl+[");
    EXPECT_THAT(banner("trace"), HasSubstr("2 producers of special_zeta, within 2 steps"));
    press("traceAllTheWay");
    settle();
    EXPECT_TRUE(marks().traced->contains("image"));
    EXPECT_FALSE(marks().traced->contains("mul"));
    key("Ctrl+]");
    press("traceFurther");
    settle();
    press("selectTraced");
    EXPECT_EQ(selected(), (OriginSet{"mul", "conv2d_3", "add_3"}));
    press("closeTrace");
    EXPECT_EQ(marks().traced, std::nullopt);
    EXPECT_EQ(banner("trace"), "");

    select({"special_zeta"});
    key("Ctrl+B");
    auto* modules = find<QTreeView>("modules");
    const QAbstractItemModelTester tester(modules->model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    const QModelIndex gate = modules->currentIndex().parent();
    EXPECT_EQ(modules->currentIndex().data(), "special_zeta");
    EXPECT_THAT(gate.data(Qt::AccessibleDescriptionRole).toString().toStdString(),
                AllOf(HasSubstr("ZetaGate"), HasSubstr("4 nodes"), HasSubstr("Named by the failure")));
    clickRow(modules, gate);
    EXPECT_EQ(selected(), (OriginSet{"sigmoid", "add_2", "special_zeta", "mul"}));
    EXPECT_THAT(details(), StartsWith("\n4 nodes   in block2.gate"));
    const QPoint point = modules->visualRect(gate).center();
    QContextMenuEvent rightClick(QContextMenuEvent::Mouse, point, modules->viewport()->mapToGlobal(point));
    QApplication::sendEvent(modules->viewport(), &rightClick);
    auto* menu = find<QMenu>("selectionMenu");
    click(menu, menu->actionGeometry(find<QAction>("traceAllConsumers")).center());
    settle();
    EXPECT_TRUE(marks().traced->contains(viewers::kReturnOrigin));

    select({});
    EXPECT_THAT(details(), AllOf(HasSubstr("21 nodes"), HasSubstr("2,090 f32 in 13 parameters")));
    viewers::applyTheme(viewers::Theme::Dark);
    EXPECT_TRUE(find<QTextEdit>("details")->toHtml().contains(viewers::colors().op.name()));
    clickLink("details", "relu");
    EXPECT_EQ(label("findCount"), "4 found");

    open(test::artifactFile("signatures.tflite"));
    EXPECT_EQ(marks().traced, std::nullopt);
    EXPECT_FALSE(find<QAction>("goBack")->isEnabled());
}

TEST_F(FindWindow, ALinkInTheDetailsInspectsATensor) {
    open(example());
    select({"image"});
    clickLink("details", "inspect");
    EXPECT_THAT(find<QComboBox>("tensorChoice")->currentText().toStdString(), StartsWith("input  image"));
}

TEST_F(FindWindow, ShowsTheSourceLineAndOpensItInAnEditor) {
    const fs::path script = installation::resource("examples/zeta_net.py");
    fs::copy_file(example(), folder.path() / "net.pt2");
    open(folder.path() / "net.pt2");
    clickLink("details", "zeta_net.py:41");
    EXPECT_THAT(label("sourceNote"), HasSubstr("zeta_net.py was not found"));
    EXPECT_EQ(currentRow("sourceLines"), "gated: Tensor = self.gate(self.residual(x))");
    EXPECT_FALSE(find<QPushButton>("openInEditor")->isVisible());

    const fs::path edited = folder.path() / "my $(net).py";
    writeFile(edited, "# A new line\n" + std::string(mapFile(script).text()));
    answerDialog("locateSource", edited);
    EXPECT_THAT(label("sourceNote"), HasSubstr("line 41 is now line 42"));
    clickRow("sourceStack", 0);
    EXPECT_THAT(currentRow("sourceLines"), HasSubstr("torch.special.zeta"));
    clickRow("sourceLines", list("sourceLines")->currentRow() - 1);
    EXPECT_EQ(selected(), (OriginSet{"sigmoid", "add_2"}));

    const fs::path editor = folder.path() / "editor";
    const fs::path log = folder.path() / "editor.log";
    writeFile(editor, "#!/bin/sh\nprintf '%s|' \"$@\" >\"$0.part\" && mv \"$0.part\" \"$0.log\"\n");
    fs::permissions(editor, fs::perms::owner_all);
    qputenv("VISUAL", "vim");
    press("openInEditor");
    find<QInputDialog>("editorDialog")->setTextValue(fromPath(editor) + " +{line} {file}");
    find<QInputDialog>("editorDialog")->accept();
    ASSERT_TRUE(eventually([&] { return fs::exists(log); }));
    EXPECT_EQ(mapFile(log).text(), "+30|" + fs::canonical(edited).string() + "|");
    EXPECT_THAT(std::string(mapFile(folder.path() / "config/fxsleuth/window.json").text()),
                HasSubstr(editor.string()));
    fs::remove(editor);
    press("openInEditor");
    EXPECT_THAT(banner("message"), AllOf(StartsWith("Cannot open the editor"), HasSubstr("did not start")));

    writeFile(edited, mapFile(script).text());
    select({"mul"});
    key("Ctrl+U");
    EXPECT_FALSE(find<QLabel>("sourceNote")->isVisible());
    EXPECT_EQ(label("sourceName"), edited.filename());
    EXPECT_EQ(list("sourceLines")->currentRow(), 30);
    select({"image"});
    EXPECT_THAT(label("sourceEmpty"), HasSubstr("records no Python source"));
}

} // namespace
} // namespace fxsleuth::app

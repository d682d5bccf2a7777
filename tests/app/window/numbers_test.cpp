#include "app/window/numbers/error_plot.h"
#include "app/window/numbers/error_table.h"
#include "app/window/numbers/summary_views.h"
#include "core/archive/npz.h"
#include "core/converter/numerics/retrace.h"
#include "core/tensor/pieces.h"
#include "tests/app/window/window_fixture.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

using testing::IsEmpty;
using viewers::OriginSet;

Tensor scaled(const Tensor& tensor, double factor) {
    std::vector<float> values;
    for (const double value : tensor.toDoubles())
        values.push_back(value * factor);
    return Tensor::of(tensor.shape(), values);
}

/// The same function whatever the factor, unless float16 cannot hold the weights of its convolution.
Model cnnWithWeightsTimes(double factor) {
    Program program = Model::open(test::featureProgram("cnn")).program();
    program.graph.weights.at("p_0_weight") = scaled(program.graph.weights.at("p_0_weight"), factor);
    program.exampleInputs = {{scaled(std::get<Tensor>(program.exampleInputs->front()), 1 / factor)}};
    return Model::store(program);
}

class Numbers : public Window {
protected:
    void choosePrecision(Precision precision) {
        window->session().setConverter({.precision = precision});
        settle();
    }

    void select(const std::string& origin) {
        selection().select({origin});
        settle();
    }

    void choose(const QString& box, const QString& part) {
        const int index = find<QComboBox>(box)->findText(part, Qt::MatchContains);
        ASSERT_GE(index, 0) << part.toStdString();
        find<QComboBox>(box)->setCurrentIndex(index);
        settle();
    }

    void clickButton(const QString& name) { click(find<QToolButton>(name), {4, 4}); }

    void pressKey(Qt::Key key) {
        // With no window manager, nothing hands the focus back after a dialog.
        window->activateWindow();
        ASSERT_TRUE(eventually([&] { return window->isActiveWindow(); }));
        QTest::keyClick(window.get(), key, Qt::ControlModifier);
    }

    /// In full, where the label cuts it short.
    std::string fullText(const QString& name) const {
        const QLabel* label = find<QLabel>(name);
        if (!label->isVisible())
            return {};
        return (label->toolTip().isEmpty() ? label->text() : label->toolTip()).toStdString();
    }

    std::string cell(const QString& table, int row, int column) const {
        return find<QTableView>(table)->model()->index(row, column).data().toString().toStdString();
    }

    Tensor exported(const QString& button) {
        const fs::path path = folder.path() / fmt::format("{}.npy", ++m_exports);
        clickButton(button);
        answerDialog(path);
        return parseNpy(mapFile(path));
    }

    const Measurement::HeatMap& heat() const { return selection().marks().heat; }
    ErrorPlot* plot() const { return dynamic_cast<ErrorPlot*>(find<QWidget>("errorPlot")); }

private:
    int m_exports = 0;
};

TEST_F(Numbers, MeasuresEachNodeAndLinksThePlotAndTheTableToTheSelection) {
    const Model model = cnnWithWeightsTimes(1e-9);
    open(model.path());
    window->workbench().showPanel("numbersPanel");
    std::vector<std::string> command;
    QObject::connect(&window->session(), &Session::commandStarted,
                     [&](const auto& words) { command = words; });
    press("numbersPlaceholderButton");
    EXPECT_THAT(command, AllOf(testing::Contains("check"), testing::Contains("--per-node")));
    EXPECT_EQ(find<QPushButton>("numbersPlaceholderButton")->text(), "Cancel measuring");
    press("numbersPlaceholderButton");
    settle();
    EXPECT_THAT(heat(), IsEmpty());

    pressKey(Qt::Key_E);
    settle();
    EXPECT_THAT(fullText("numbersSummary"), HasSubstr("builtin, fp32: No node is wrong"));
    ASSERT_EQ(heat().size(), 7);
    for (const auto& [node, ofNode] : heat())
        EXPECT_LT(ofNode.level, 0.05) << node;
    EXPECT_FALSE(find<QAction>("firstDivergence")->isEnabled());
    EXPECT_THAT(fullText("numbersSummary"), HasSubstr("The largest own error is"));

    choosePrecision(Precision::Fp16);
    EXPECT_THAT(heat(), IsEmpty());
    EXPECT_FALSE(plot()->isVisible());
    pressKey(Qt::Key_E);
    settle();
    EXPECT_THAT(fullText("numbersSummary"), HasSubstr("The first real divergence is at node conv2d"));
    EXPECT_GT(heat().at("conv2d").level, 0.85);
    EXPECT_EQ(heat().at("max_pool2d").label, "0");
    choose("heatKind", "inherited");
    EXPECT_GT(heat().at("max_pool2d").level, 0.85);
    trigger("heatOff");
    EXPECT_THAT(heat(), IsEmpty());

    auto* table = find<QTableView>("errorTable");
    selection().select({});
    pressKey(Qt::Key_J);
    EXPECT_EQ(selection().selected(), OriginSet{"conv2d"});
    EXPECT_EQ(cell("errorTable", table->currentIndex().row(), ErrorTable::Judgement), "wrong");
    selection().select({});
    clickButton("worstNodeButton");
    EXPECT_EQ(selection().selected(), OriginSet{"conv2d"});
    click(plot(), *plot()->pointOfRow(3, ErrorKind::Inherited));
    EXPECT_EQ(selection().selected(), OriginSet{"max_pool2d"});
    EXPECT_EQ(table->currentIndex().row(), 3);
    QTest::keyClick(plot(), Qt::Key_Left);
    EXPECT_EQ(selection().selected(), OriginSet{"relu_"});
    QTest::mouseMove(plot(), plot()->pointOfRow(6, ErrorKind::Own)->toPoint());
    EXPECT_THAT(plot()->caption().toStdString(), StartsWith("linear: own"));

    QHeaderView* header = table->horizontalHeader();
    const QPoint own(header->sectionViewportPosition(ErrorTable::Own) + 20, 8);
    click(header->viewport(), own);
    EXPECT_EQ(cell("errorTable", 0, ErrorTable::Value), "conv2d");
    EXPECT_EQ(cell("errorTable", table->currentIndex().row(), ErrorTable::Value), "relu_");
    click(table->viewport(), table->visualRect(table->model()->index(0, ErrorTable::Value)).center());
    EXPECT_EQ(selection().selected(), OriginSet{"conv2d"});
    click(header->viewport(), own);
    EXPECT_EQ(cell("errorTable", 6, ErrorTable::Value), "conv2d");

    window->session().checkAfresh();
    EXPECT_FALSE(table->isVisible());
    open(example());
    pressKey(Qt::Key_E);
    EXPECT_FALSE(window->isBusy());
    EXPECT_THAT(fullText("numbersPlaceholderText"), StartsWith("The model does not convert"));
}

TEST_F(Numbers, FindsTheFirstNanAndKeepsTheMeasurementInASession) {
    const fs::path file = folder.path() / "nan.pt2";
    fs::copy_file(cnnWithWeightsTimes(1e9).path(), file);
    choosePrecision(Precision::Fp16);
    open(file);
    pressKey(Qt::Key_E);
    settle();
    selection().select({});
    clickButton("firstNonFiniteButton");
    EXPECT_EQ(selection().selected(), OriginSet{"conv2d"});
    EXPECT_EQ(cell("errorTable", 0, ErrorTable::NonFinite), "256");
    EXPECT_EQ(heat().at("conv2d").label, "NaN");

    choose("heatKind", "inherited");
    const std::string summary = fullText("numbersSummary");
    const fs::path saved = folder.path() / "nan.fxsleuth";
    trigger("saveSession");
    answerDialog(saved);
    reopenWindow();
    open(saved);
    window->workbench().showPanel("numbersPanel");
    settle();
    EXPECT_EQ(fullText("numbersSummary"), summary);
    EXPECT_EQ(heat().at("conv2d").label, "NaN");
    EXPECT_TRUE(find<QAction>("heatInherited")->isChecked());
}

TEST_F(Numbers, InspectsComparesAndExportsTensors) {
    const Model model = cnnWithWeightsTimes(1e-9);
    choosePrecision(Precision::Fp16);
    open(model.path());
    selection().select({"conv2d"});
    EXPECT_FALSE(window->isBusy()) << "a hidden panel does no work";
    pressKey(Qt::Key_I);
    press("tensorPlaceholderButton");
    EXPECT_EQ(fullText("tensorPlaceholderText"), "Stopped.");
    press("tensorPlaceholderButton");
    settle();
    EXPECT_THAT(fullText("tensorNote"), AllOf(HasSubstr("Largest error"), HasSubstr("SQNR")));

    // The ReLU after the batch norm writes in place, which must not show in what it read.
    const Recording recording = Reference().record(model, {});
    select("relu_");
    EXPECT_EQ(cell("tensorStatistics", 0, 1), "0");
    choose("tensorChoice", "operand  batch_norm");
    const Tensor reference = exported("exportTensorButton");
    const Tensor converted = exported("exportConvertedTensorButton");
    ASSERT_EQ(reference.shape(), (Shape{1, 4, 8, 8}));
    ASSERT_EQ(converted.shape(), reference.shape());
    const std::vector<double> wanted = reference.toDoubles();
    const std::vector<double> got = converted.toDoubles();
    EXPECT_EQ(wanted, numerics::recordedValue(recording, {1, "batch_norm"}).toDoubles());
    EXPECT_LT(std::ranges::min(got), 0);
    EXPECT_EQ(cell("tensorStatistics", 0, 1),
              viewers::formatNumber(std::ranges::min(wanted), 6).toStdString());
    EXPECT_EQ(cell("tensorStatistics", 1, 2), viewers::formatNumber(std::ranges::max(got), 6).toStdString());

    size_t worst = 0;
    for (size_t i = 0; i < got.size(); ++i)
        worst = std::abs(got[i] - wanted[i]) > std::abs(got[worst] - wanted[worst]) ? i : worst;
    const Shape index = indexAt(reference.shape(), worst);
    const auto shown = [](double number) { return viewers::formatNumber(number, 4).toStdString(); };
    auto* slice = find<QTableView>("slice");
    clickButton("worstElement");
    EXPECT_EQ(find<QDoubleSpinBox>("sliceIndex1")->value(), index[1]);
    EXPECT_EQ(slice->currentIndex(), slice->model()->index(index[2], index[3]));
    EXPECT_EQ(cell("slice", index[2], index[3]), shown(wanted[worst]));
    choose("sliceSide", "Converted");
    EXPECT_EQ(cell("slice", index[2], index[3]), shown(got[worst]));
    choose("sliceSide", "Difference");
    choose("sliceRows", "axis 1");
    EXPECT_EQ(slice->model()->rowCount(), 4);
    EXPECT_EQ(cell("slice", index[1], index[3]), shown(got[worst] - wanted[worst]));

    auto* histogram = dynamic_cast<Histogram*>(find<QWidget>("histogram"));
    QTest::mouseMove(histogram, histogram->plotRect().center().toPoint());
    EXPECT_THAT(histogram->caption().toStdString(), HasSubstr(", converted "));

    window->session().checkAfresh();
    ASSERT_TRUE(eventually([&] { return window->session().shown()->verdict.has_value(); }));
    EXPECT_FALSE(find<QAction>("exportConvertedTensor")->isEnabled()) << "a new check converts anew";
    settle();
    EXPECT_TRUE(find<QAction>("exportConvertedTensor")->isEnabled());

    Q_EMIT window->workbench().tensorRequested("p_0_weight");
    EXPECT_EQ(cell("slice", 0, 0), shown(model.graph().weights.at("p_0_weight").toDoubles().front()))
        << "a weight shows at once";
    EXPECT_FALSE(find<QAction>("exportConvertedTensor")->isEnabled());
    settle();
    clickButton("exportTensorButton");
    answerDialog(model.path() / "weight.npy");
    EXPECT_THAT(banner("message"), StartsWith("Cannot export the tensor"));

    // A weight is mapped from the file, which is rewritten while the dialog is open.
    clickButton("exportTensorButton");
    fs::last_write_time(model.path(), fs::last_write_time(model.path()) + std::chrono::seconds(1));
    answerDialog(folder.path() / "stale.npy");
    EXPECT_FALSE(fs::exists(folder.path() / "stale.npy"));
}

TEST_F(Numbers, InspectsOddTensorsAndTheWeightsOfAnArtifact) {
    Program program = Model::open(test::featureProgram("dtypes_and_odd_shapes")).program();
    std::vector<int64_t> numbers(50'000);
    numbers.back() = (int64_t{1} << 60) + 1;
    program.graph.addConstant("counts", Tensor::of({50'000}, numbers));
    const Model model = Model::store(program);
    open(model.path());
    pressKey(Qt::Key_I);
    const QAbstractItemModel* cells = find<QTableView>("slice")->model();
    select("inputs_4");
    EXPECT_EQ(cells->rowCount(), 0);
    EXPECT_EQ(cell("tensorStatistics", 2, 1), "–");
    EXPECT_EQ(exported("exportTensorButton").shape(), Shape{0});
    select("inputs_2");
    EXPECT_THAT(cell("slice", 0, 0), testing::AnyOf("true", "false"));
    select("pow_1");
    EXPECT_EQ(cells->rowCount() * cells->columnCount(), 1);
    EXPECT_EQ(cell("tensorStatistics", 3, 1), "0");
    select("masked_fill");
    EXPECT_THAT(cell("tensorStatistics", 5, 1), testing::MatchesRegex("0, [12]"));

    Q_EMIT window->workbench().tensorRequested("counts");
    settle();
    clickButton("worstElement");
    const QModelIndex largest = find<QTableView>("slice")->currentIndex();
    EXPECT_EQ(cell("slice", largest.row(), largest.column()), std::to_string(numbers.back()));
    EXPECT_EQ(cells->headerData(largest.column(), Qt::Horizontal), "49999");
    find<QDoubleSpinBox>("sliceIndex0")->setValue(3);
    EXPECT_EQ(cells->headerData(3, Qt::Horizontal), "3");

    open(test::artifactFile("quantised.tflite"));
    select("fully_connected");
    EXPECT_EQ(find<QComboBox>("tensorChoice")->currentText(), "weight  const_1  i8[64, 64]");
    EXPECT_EQ(cell("tensorStatistics", 1, 1), "127");
    choose("tensorChoice", "result");
    EXPECT_THAT(fullText("tensorPlaceholderText"), HasSubstr("only its weights"));
}

} // namespace
} // namespace fxsleuth::app

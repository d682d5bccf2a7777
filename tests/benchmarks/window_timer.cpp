#include "app/window/main_window.h"
#include "core/pt2/pt2.h"
#include "tests/benchmarks/window_probe.h"
#include "viewers/graph/graph_view.h"
#include "viewers/theme.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QWheelEvent>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <fstream>
#include <iostream>
#include <random>

namespace fxsleuth::benchmark {
namespace {

using viewers::ItemId;

constexpr int kExpansions = 300;
constexpr int kFramesOfOneDrag = 60;

void report(std::string_view name, Time time) {
    std::cout << fmt::format("{} {:.3f} {:.3f}", name, time.wall, time.cpu) << '\n' << std::flush;
}

/// Residual layers of 25 nodes, which all read one mask. No two neighbours are alike unless by chance.
Program generate(size_t nodeCount, bool hasModules) {
    constexpr size_t kLayerSize = 25;
    constexpr std::array kUnary{"aten.relu.default", "aten.tanh.default", "aten.sigmoid.default"};
    const ValueType type = ValueType::tensor(DType::Float32, {4, 8});
    Program program{.torchVersion = "2.8.0"};
    Graph& graph = program.graph;
    graph.inputs = {{.name = "x"}, {.name = "mask"}};
    graph.types = {{"x", type}, {"mask", type}};
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every run measures the same graph.
    std::string residual = "x";
    std::string last = "x";
    for (size_t i = 0; i < nodeCount; ++i) {
        const size_t step = i % kLayerSize;
        Node node{.name = fmt::format("node_{}", i), .op = kUnary.at(random() % kUnary.size())};
        node.arguments = {{.name = "self", .value = ValueRef{last}}};
        if (step == kLayerSize / 2 || step == kLayerSize - 1) {
            node.op = "aten.add.Tensor";
            node.arguments.push_back(
                {.name = "other", .value = ValueRef{step == kLayerSize - 1 ? residual : "mask"}});
        }
        if (hasModules) {
            node.metadata = std::make_shared<Metadata>(
                Metadata{{"nn_module_stack", fmt::format("L__self__,,Net;L__self__layers.{0},layers.{0},"
                                                         "Layer;L__self__layers.{0}.{1},layers.{0}.{1},Part",
                                                         i / kLayerSize, step / 5)}});
        }
        last = node.name;
        residual = step == kLayerSize - 1 ? last : residual;
        node.results = {last};
        graph.types[last] = type;
        graph.nodes.push_back(std::move(node));
    }
    graph.outputs = {{.value = ValueRef{last}}};
    return program;
}

/// Not getrusage, which counts the parent's memory at the fork.
double peakMegabytes() {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
}

/// Works the real window with the mouse and the keys, and prints how long it takes.
class Driver {
public:
    explicit Driver(const minifier::HuntSettings& settings) : m_window(settings) {
        m_window.resize(1920, 1080);
        m_window.show();
        m_window.activateWindow();
        QObject::connect(&m_window.session(), &app::Session::failed,
                         [](const QString& title, const QString& cause) {
                             std::cerr << title.toStdString() << ": " << cause.toStdString() << '\n';
                             std::_Exit(1);
                         });
    }

    void open(const fs::path& file) {
        m_window.session().open(file);
        m_probe.takeLongestStall();
        m_view = m_window.findChild<QWidget*>("leftPane")->findChild<viewers::GraphView*>();
        m_probe.waitForPaint(m_view, [&] { return m_view->tree() != nullptr && isShown(1); });
        report("picture", Time::now());
        report("megabytes", {peakMegabytes()});
        report("stall-load", m_probe.takeLongestStall());
    }

    void convert() {
        settle();
        if (!m_window.session().shown()->verdict)
            throw Error("the check gave no verdict");
        report("stall-conversion", m_probe.takeLongestStall());
    }

    void stepThroughStages() {
        const size_t count = m_window.session().shown()->conversion.value().stages.size();
        auto* list = m_window.findChild<QWidget*>("rightPane")->findChild<QAbstractItemView*>("stages");
        list->setFocus();
        for (const Qt::Key key : {Qt::Key_Up, Qt::Key_Down}) {
            const QModelIndex start = list->currentIndex();
            for (size_t step = 0; step < count; ++step) {
                QTest::keyClick(list, key);
                settle();
            }
            if (list->currentIndex() == start)
                throw Error("the arrow keys did not change the stage");
            // Up as text, and down as the diff of a graph.
            m_window.findChild<QAction*>("toggleGraph")->trigger();
            m_window.findChild<QAction*>("toggleDiff")->trigger();
            settle();
        }
        report("stall-stages", m_probe.takeLongestStall());
    }

    /// Each is a random one of the closed groups that are drawn. None is closed again.
    void expandModules() {
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every run opens the same groups.
        for (int i = 0; i < kExpansions; ++i) {
            const std::vector<ItemId> closed = closedGroups();
            if (closed.empty())
                break;
            const ItemId group = closed[random() % closed.size()];
            centre(group);
            const QRectF box = m_view->rectOf(group);
            const Time start = Time::now();
            QTest::mouseClick(m_view, Qt::LeftButton, {},
                              (box.topLeft() + QPointF(0.3, 0.4) * box.height()).toPoint());
            m_probe.waitForPaint(m_view, [&] { return isShown(tree()[group].children.front()); });
            report("expand", Time::now() - start);
        }
    }

    /// With every group open: zooms out until the whole graph shows, panning now and then, and zooms in.
    void panAndZoom() {
        while (!closedGroups().empty()) {
            m_view->expandLevel();
            settle();
        }
        const ItemId middle =
            m_view->tree()->itemOfNode(tree().graph().nodes[tree().graph().nodes.size() / 2].name);
        centre(middle);
        int steps = 0;
        for (; zoom(-1); ++steps) {
            if (steps % 8 == 0)
                pan();
        }
        for (centre(middle); steps > 0; --steps)
            zoom(1);
    }

    void hunt() {
        m_probe.takeLongestStall();
        auto* button = m_window.findChild<QAbstractButton*>("minify");
        QTest::mouseClick(button, Qt::LeftButton);
        settle();
        if (m_window.workbench().selection().marks().culprits.empty())
            throw Error("the hunt found nothing");
        report("stall-hunt", m_probe.takeLongestStall());
    }

private:
    const viewers::ModuleTree& tree() const { return *m_view->tree(); }
    bool isShown(ItemId item) const { return !m_view->rectOf(item).isNull(); }

    void settle() {
        m_probe.waitWhile([&] { return m_window.isBusy(); });
    }

    std::vector<ItemId> closedGroups() const {
        std::vector<ItemId> closed;
        for (ItemId id = 1; id < tree().size(); ++id) {
            if (tree()[id].isGroup() && isShown(id) && !isShown(tree()[id].children.front()))
                closed.push_back(id);
        }
        return closed;
    }

    void sendMouse(QEvent::Type type, QPointF point) {
        QMouseEvent event(type, point, m_view->mapToGlobal(point),
                          type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton,
                          type == QEvent::MouseButtonRelease ? Qt::NoButton : Qt::LeftButton, {});
        QApplication::sendEvent(m_view, &event);
    }

    QPointF middleOfView() const { return QRectF(m_view->rect()).center(); }

    void centre(ItemId item) {
        const QPointF end = 2 * middleOfView() - m_view->rectOf(item).center();
        sendMouse(QEvent::MouseButtonPress, middleOfView());
        sendMouse(QEvent::MouseMove, middleOfView() + QPointF(0, 30));
        sendMouse(QEvent::MouseMove, end);
        sendMouse(QEvent::MouseButtonRelease, end);
        QApplication::processEvents();
    }

    /// From the input to the painted picture. False, and not counted, if it moved nothing.
    bool timeFrame(std::string_view name, const std::function<void()>& input) {
        const QRectF before = m_view->rectOf(1);
        const Time start = Time::now();
        input();
        if (m_view->rectOf(1) == before)
            return false;
        m_probe.waitForPaint(m_view, [] { return true; });
        report(name, Time::now() - start);
        return true;
    }

    void pan() {
        QPointF point = middleOfView();
        sendMouse(QEvent::MouseButtonPress, point);
        for (int frame = 0; frame < kFramesOfOneDrag; ++frame) {
            point += QPointF(2, -15) * (frame < kFramesOfOneDrag / 2 ? 1 : -1);
            timeFrame("pan", [&] { sendMouse(QEvent::MouseMove, point); });
        }
        sendMouse(QEvent::MouseButtonRelease, point);
    }

    /// By a third of a notch of the wheel, as a touchpad does.
    bool zoom(int direction) {
        const double before = m_view->rectOf(1).width();
        QWheelEvent event(middleOfView(), m_view->mapToGlobal(middleOfView()), {},
                          {0, direction * QWheelEvent::DefaultDeltasPerStep / 3}, Qt::NoButton,
                          Qt::ControlModifier, Qt::NoScrollPhase, false);
        timeFrame("zoom", [&] { QApplication::sendEvent(m_view, &event); });
        return !qFuzzyCompare(m_view->rectOf(1).width(), before);
    }

    app::MainWindow m_window;
    Probe m_probe;
    viewers::GraphView* m_view = nullptr;
};

void drive(const std::vector<std::string>& arguments) {
    minifier::HuntSettings settings;
    const bool works = arguments.at(0) == "work";
    if (works)
        settings.predicate = {.kind = minifier::PredicateSettings::Kind::Op, .operatorName = arguments.at(2)};
    Driver driver(settings);
    driver.open(arguments.at(1));
    if (!works)
        return;
    driver.convert();
    driver.stepThroughStages();
    driver.expandModules();
    driver.panAndZoom();
    driver.hunt();
}

} // namespace
} // namespace fxsleuth::benchmark

// usage: window_timer generate OUT.pt2 NODES modules|flat
//        window_timer open MODEL
//        window_timer work MODEL OPERATOR
// `open` ends with the first picture. `work` goes on to convert, explore, and hunt for the operator.
// Each measurement is a line "NAME MILLISECONDS CPU_MILLISECONDS".
int main(int argc, char** argv) {
    using namespace fxsleuth;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.at(0) == "generate") {
        writePt2(benchmark::generate(std::stoul(arguments.at(2)), arguments.at(3) == "modules"),
                 arguments.at(1));
        return 0;
    }
    const QApplication application(argc, argv);
    viewers::applyTheme();
    benchmark::drive(arguments);
    viewers::BackgroundJob::waitForAll();
}

#include "app/window/numbers/numbers_feature.h"

#include "app/window/numbers/error_plot.h"
#include "app/window/numbers/error_table.h"
#include "app/window/numbers/heat_chooser.h"
#include "app/window/numbers/panel_parts.h"
#include "minifier/arguments.h"
#include "minifier/numerics/diagnosis_codec.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QStackedWidget>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

using viewers::displayText;
using Job = viewers::BackgroundJob::Context;

class NumbersFeature : public Feature {
public:
    explicit NumbersFeature(Workbench& workbench)
        : Feature("numbers"), m_workbench(workbench), m_session(workbench.session()) {
        addActions();
        addPanel();
        connect(&m_session, &Session::stateChanged, this, &NumbersFeature::followSession);
        connect(&m_session, &Session::shownModelChanged, this, &NumbersFeature::followSession);
        connect(&workbench.selection(), &viewers::SelectionModel::selectionChanged, this,
                &NumbersFeature::followSelection);
        showState();
    }

    bool isBusy() const override { return m_job.isRunning(); }

    Saver saver() const override {
        if (!m_ofWhole)
            return {};
        return [measurement = m_ofWhole, heat = m_heat->name()] {
            return SavedPart{.state = {{"converter", measurement->converter},
                                       {"heat", heat},
                                       {"diagnosis", minifier::encodeDiagnosis(measurement->diagnosis)}}};
        };
    }

    Loader loader() override {
        return [this](const SavedPart& part, const Document& document) -> std::function<void()> {
            const auto measurement = std::make_shared<const Measurement>(
                minifier::decodeDiagnosis(part.state.at("diagnosis")), document.tree->graph(),
                part.state.value("converter", ""));
            if (measurement->rows().empty())
                throw Error("the stored errors are of no node; measure them again");
            return [this, measurement, heat = part.state.value("heat", "")] {
                followSession();
                m_heat->choose(heat);
                m_ofWhole = measurement;
                if (!m_session.showsSubgraph())
                    show(measurement);
            };
        };
    }

private:
    void addActions() {
        m_measure = addNumbersAction(m_workbench,
                                     {"measureErrors",
                                      "&Measure each node's error",
                                      {"Ctrl+E"},
                                      [this] { return m_session.hasModel(); }},
                                     "Measure again", [this] { start(); });
        m_cancel = addNumbersAction(m_workbench,
                                    {"cancelMeasuring", "&Cancel measuring", {}, [this] { return isBusy(); }},
                                    "Cancel", [this] {
                                        m_job.drop();
                                        showState();
                                    });
        m_toDivergence = addJump({"firstDivergence", "Go to the first &divergence", {"Ctrl+J"}},
                                 "First divergence", &Measurement::firstDivergence);
        m_toNonFinite = addJump({"firstNonFinite", "Go to the first &NaN or infinity"}, "First NaN",
                                &Measurement::firstNonFinite);
        m_toWorst = addJump({"worstNode", "Go to the &largest own error"}, "Worst node", &Measurement::worst);
        m_workbench.menu(Workbench::Menu::Numbers).addSeparator();
        m_heat = new HeatChooser(m_workbench, [this] { markHeat(); });
        m_workbench.menu(Workbench::Menu::Numbers).addSeparator();
    }

    QAction* addJump(Workbench::ActionSpec spec, const QString& shortText,
                     std::optional<size_t> Measurement::* row) {
        spec.isEnabled = [this, row] { return m_shown && ((*m_shown).*row).has_value(); };
        return addNumbersAction(m_workbench, spec, shortText, [this, row] { pick(*((*m_shown).*row)); });
    }

    void addPanel() {
        auto* results = new QWidget;
        auto* column = new QVBoxLayout(results);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addWidget(
            viewers::paneHeader(m_summary, {buttonFor(m_toDivergence), buttonFor(m_toNonFinite),
                                            buttonFor(m_toWorst), m_heat, buttonFor(m_measure)}));
        column->addWidget(sideBySide({{m_plot, 580}, {m_table, 780}}), 1);
        m_pages->addWidget(m_placeholder);
        m_pages->addWidget(results);
        connect(m_workbench.addPanel("numbersPanel", "Numbers", Workbench::Side::Bottom, m_pages),
                &QDockWidget::visibilityChanged, this, [this](bool isVisible) {
                    m_isInView = isVisible;
                    followSelection();
                });
    }

    /// Drops what was measured of another model, with other settings, or before a new check, since a
    /// pipeline may have been edited. That of the whole model outlasts a look at a subgraph.
    void followSession() {
        if (m_session.shown() == nullptr)
            return;
        const minifier::HuntSettings& settings = m_session.settings();
        const Subject subject{m_session.wholeModel()->tree, settings.converter.toArguments(),
                              m_session.wholeModel()->comparedArtifact, settings.tolerance.rtol,
                              settings.tolerance.atol};
        const bool hasVerdict = m_session.wholeModel()->verdict.has_value();
        const bool isStale = (std::exchange(m_hadVerdict, hasVerdict) && !hasVerdict) || subject != m_subject;
        if (isStale)
            m_ofWhole.reset();
        if (isStale || m_shownTree != m_session.shown()->tree) {
            m_subject = subject;
            m_shownTree = m_session.shown()->tree;
            m_job.drop();
            m_problem.clear();
            show(m_session.showsSubgraph() ? nullptr : m_ofWhole);
        } else if (!m_shown && !isBusy()) {
            showState();
        }
    }

    QString findObstacle() const {
        const Document* document = m_session.shown();
        if (document == nullptr)
            return "Open a model to measure the error of each of its nodes.";
        if (!document->model)
            return "An artifact by itself has no reference to compare with. Open the .pt2 that it came from.";
        if (!document->comparedArtifact.empty())
            return "Measuring converts the model again, so it cannot use your artifact. Choose Convert "
                   "instead.";
        return document->verdict ? displayText(app::findObstacle(*document->verdict)) : QString();
    }

    void start() {
        m_workbench.showPanel("numbersPanel");
        if (isBusy() || !findObstacle().isEmpty())
            return;
        const Document& document = *m_session.shown();
        const minifier::HuntSettings& settings = m_session.settings();
        const MeasureRequest request{*document.model, settings.converter, settings.tolerance,
                                     settings.inputSets, document.verdict};
        m_problem.clear();
        m_step = "Starting";
        m_job.start(
            [this, request, timeout = settings.timeout](const Job& job) {
                const auto onStep = [&](const std::string& step) {
                    job.post([this, step] {
                        m_step = displayText(step);
                        showState();
                    });
                };
                return [this, result = std::make_shared<const Measurement>(
                                  measure(request, {timeout, job.stop}, onStep))] {
                    if (!m_session.showsSubgraph())
                        m_ofWhole = result;
                    show(result);
                };
            },
            [this](const QString& message) {
                m_problem = message;
                if (m_shown)
                    Q_EMIT m_session.failed("Cannot measure again", message);
                showState();
            });
        showState();
        if (m_session.showsSubgraph())
            return;
        std::vector<std::string> command =
            minifier::checkCommandLine(document.model->withOtherMethods({}), settings);
        command.emplace_back("--per-node");
        Q_EMIT m_session.commandStarted(command);
    }

    void show(const std::shared_ptr<const Measurement>& measurement) {
        if (std::exchange(m_shown, measurement) != measurement) {
            m_plot->setMeasurement(m_shown);
            m_table->setMeasurement(m_shown);
            markHeat();
            followSelection();
        }
        if (m_shown) {
            const bool isFaulty = m_shown->diagnosis.cause == minifier::Diagnosis::Cause::Operator;
            m_summary->setNote(displayText(m_shown->converter + ": " + m_shown->summary),
                               isFaulty ? viewers::Ink::Failure : viewers::Ink::Text);
        }
        showState();
    }

    void showState() {
        m_workbench.refreshActions();
        m_pages->setCurrentIndex(m_shown && !isBusy() ? 1 : 0);
        if (isBusy())
            m_placeholder->say(m_step + "…", m_cancel, true);
        else if (const QString obstacle = findObstacle(); !obstacle.isEmpty())
            m_placeholder->say(obstacle);
        else if (!m_problem.isEmpty())
            m_placeholder->say("No node could be measured. " + m_problem, m_measure);
        else
            m_placeholder->say(
                "See where the converter's numbers leave PyTorch's. This converts the model once "
                "more, and compares the result of every node.",
                m_measure);
    }

    void markHeat() {
        const std::optional<ErrorKind> kind = m_heat->kind();
        m_workbench.selection().mark(&viewers::Marks::heat,
                                     m_shown && kind ? m_shown->heat.at(*kind) : Measurement::HeatMap());
    }

    void pick(size_t row) {
        m_workbench.selection().select({m_shown->origins[row].begin(), m_shown->origins[row].end()}, this);
    }

    void followSelection() {
        if (!m_isInView || !m_shown)
            return;
        const std::vector<size_t> rows = m_shown->rowsFrom(m_workbench.selection().selected());
        m_plot->highlight(rows);
        m_table->highlight(rows);
    }

    /// All that a measurement of the whole model depends on.
    struct Subject {
        std::shared_ptr<const viewers::ModuleTree> model;
        std::vector<std::string> converter;
        fs::path artifact;
        std::optional<double> rtol;
        std::optional<double> atol;

        bool operator==(const Subject&) const = default;
    };

    Workbench& m_workbench;
    Session& m_session;
    Subject m_subject;
    std::shared_ptr<const viewers::ModuleTree> m_shownTree;
    std::shared_ptr<const Measurement> m_ofWhole;
    std::shared_ptr<const Measurement> m_shown;
    viewers::BackgroundJob m_job;
    QString m_step;
    QString m_problem;
    bool m_hadVerdict = false;
    bool m_isInView = false;

    QAction* m_measure = nullptr;
    QAction* m_cancel = nullptr;
    QAction* m_toDivergence = nullptr;
    QAction* m_toNonFinite = nullptr;
    QAction* m_toWorst = nullptr;
    QStackedWidget* m_pages = new QStackedWidget;
    Placeholder* m_placeholder = new Placeholder("numbersPlaceholder");
    HeaderNote* m_summary = new HeaderNote("numbersSummary");
    HeatChooser* m_heat = nullptr;
    ErrorPlot* m_plot = new ErrorPlot([this](size_t row) { pick(row); });
    ErrorTable* m_table = new ErrorTable([this](size_t row) { pick(row); });
};

} // namespace

std::unique_ptr<Feature> makeNumbersFeature(Workbench& workbench) {
    return std::make_unique<NumbersFeature>(workbench);
}

} // namespace fxsleuth::app

#include "app/window/numbers/tensor_feature.h"

#include "app/window/numbers/activations.h"
#include "app/window/numbers/measurement.h"
#include "app/window/numbers/panel_parts.h"
#include "app/window/numbers/summary_views.h"
#include "app/window/numbers/tensor_exporter.h"
#include "app/window/numbers/tensor_view.h"
#include "core/support/text.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QDockWidget>
#include <QStackedWidget>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

using viewers::displayText;

class TensorFeature : public Feature {
public:
    explicit TensorFeature(Workbench& workbench)
        : Feature("tensor"), m_workbench(workbench), m_session(workbench.session()) {
        addActions();
        addPanel();
        connect(&m_session, &Session::shownModelChanged, this, [this] {
            m_activations.reset();
            m_wanted.clear();
            listChoices();
        });
        connect(&m_session, &Session::verdictChanged, this, [this] {
            if (m_activations)
                m_activations->forgetConverted();
            if (!m_choices.empty())
                m_wanted = chosen().name;
            listChoices();
        });
        connect(&workbench, &Workbench::tensorRequested, this, &TensorFeature::inspect);
        connect(m_view, &TensorView::progressed, this, &TensorFeature::refresh);
        connect(m_view, &TensorView::failed, this,
                [this](const QString& cause) { Q_EMIT m_session.failed("Cannot read the tensor", cause); });
        connect(&m_session, &Session::stateChanged, this, &TensorFeature::refresh);
        connect(&workbench.selection(), &viewers::SelectionModel::selectionChanged, this, [this] {
            m_wanted.clear();
            listChoices();
        });
        listChoices();
    }

    bool isBusy() const override {
        return m_view->isReading() || (m_activations && m_activations->isBusy()) || m_exporter.isBusy();
    }

private:
    void addActions() {
        addNumbersAction(m_workbench,
                         {"inspectTensor",
                          "&Inspect tensors",
                          {"Ctrl+I"},
                          [this] { return m_session.shown() != nullptr; },
                          true},
                         {}, [this] { m_workbench.showPanel("tensorPanel"); });
        m_exportReference = addNumbersAction(
            m_workbench,
            {"exportTensor", "&Export the tensor to .npy…", {}, [this] { return values().has_value(); }},
            "Export…", [this] { exportSide(values()->reference, ""); });
        m_exportConverted =
            addNumbersAction(m_workbench,
                             {"exportConvertedTensor",
                              "Export the con&verted tensor to .npy…",
                              {},
                              [this] { return values() && values()->converted; }},
                             "Export converted…", [this] { exportSide(*values()->converted, ".converted"); });
        const auto addOwn = [&](const QString& name, const QString& text, const std::function<void()>& act) {
            auto* action = new QAction(text, this);
            action->setObjectName(name);
            connect(action, &QAction::triggered, this, act);
            return action;
        };
        m_stop = addOwn("stopTensor", "Stop", [this] {
            if (m_exporter.isBusy()) {
                m_exporter.stop();
            } else {
                if (m_activations)
                    m_activations->stop();
                m_view->stopReading();
            }
            refresh();
        });
        m_retry = addOwn("retryTensor", "Try again", [this] {
            if (m_activations)
                m_activations->retry();
            show(std::nullopt);
            refresh();
        });
        m_selectOutputs = addOwn("inspectOutputs", "Inspect the model's outputs",
                                 [this] { m_workbench.selection().select({viewers::kReturnOrigin}, this); });
    }

    void addPanel() {
        m_choice->setObjectName("tensorChoice");
        m_choice->setAccessibleName("Tensor");
        m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        m_choice->setMinimumWidth(160);
        m_choice->setMaximumWidth(420);
        m_stopButton = buttonFor(m_stop);
        m_retryButton = buttonFor(m_retry);
        m_header = viewers::paneHeader(m_note, {m_stopButton, m_retryButton, buttonFor(m_exportReference),
                                                buttonFor(m_exportConverted)});
        auto* row = static_cast<QBoxLayout*>(m_header->layout());
        row->insertSpacing(0, 8);
        row->insertWidget(0, m_choice, 1);
        m_pages->addWidget(m_placeholder);
        m_pages->addWidget(m_view);
        auto* panel = new QWidget;
        auto* column = new QVBoxLayout(panel);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addWidget(m_header);
        column->addWidget(m_pages, 1);
        connect(m_choice, &QComboBox::currentIndexChanged, this, &TensorFeature::refresh);
        connect(m_workbench.addPanel("tensorPanel", "Tensor", Workbench::Side::Bottom, panel),
                &QDockWidget::visibilityChanged, this, [this](bool isVisible) {
                    if (std::exchange(m_isInView, isVisible) != isVisible && isVisible)
                        m_isListStale ? listChoices() : refresh();
                });
    }

    void inspect(const std::string& value) {
        m_wanted = value;
        listChoices();
        m_workbench.showPanel("tensorPanel");
    }

    void listChoices() {
        m_isListStale = !m_isInView;
        m_choices.clear();
        if (m_isInView && m_session.shown() != nullptr)
            m_choices = listTensors(*m_session.shown(), m_workbench.selection(), m_wanted);
        auto chosen = std::ranges::find(m_choices, m_wanted, &TensorChoice::name);
        if (chosen == m_choices.end())
            chosen = std::ranges::find(m_choices, std::string(), &TensorChoice::whyMissing);
        {
            const QSignalBlocker quiet(m_choice);
            m_choice->clear();
            for (const TensorChoice& choice : m_choices)
                m_choice->addItem(displayText(choice.role + "  " + choice.name + "  " + choice.type));
            m_choice->setCurrentIndex(chosen == m_choices.end() ? 0 : chosen - m_choices.begin());
        }
        m_header->setVisible(!m_choices.empty());
        if (!m_isInView)
            show(std::nullopt);
        refresh();
    }

    const std::optional<TensorPair>& values() const { return m_view->values(); }
    const TensorChoice& chosen() const { return m_choices.at(m_choice->currentIndex()); }

    Activations::Answer ask(const TensorChoice& choice) {
        if (choice.data)
            return {.values = TensorPair{*choice.data}};
        if (!choice.producer || !choice.whyMissing.empty())
            return {.note = displayText(choice.whyMissing)};
        const Document& document = *m_session.shown();
        const std::optional<Verdict>& verdict = document.verdict;
        const Model& model = judgedModel(document);
        if (!m_activations || &m_activations->model().program() != &model.program())
            m_activations.emplace(model, m_session.settings().timeout, [this] { refresh(); });
        m_activations->setConverter(m_session.settings().converter, m_session.settings().tolerance);
        const QString obstacle =
            !document.comparedArtifact.empty()
                ? "Your artifact returns only its outputs. Choose Convert instead to compare values."
            : verdict ? displayText(findObstacle(*verdict))
                      : "The converter's value follows once the check has a verdict.";
        Activations::Answer answer = m_activations->ask(choice, obstacle.isEmpty() ? &*verdict : nullptr);
        if (answer.note.isEmpty())
            answer.note = obstacle;
        return answer;
    }

    void refresh() {
        if (!m_isInView)
            return;
        if (m_choices.empty()) {
            show(std::nullopt);
            m_placeholder->say("Select a node to see the values of its results, operands and weights.",
                               m_session.hasModel() ? m_selectOutputs : nullptr);
            return;
        }
        const Activations::Answer answer = ask(chosen());
        show(answer.values);
        const bool hasStopped =
            answer.hasStopped || (values() && m_view->summary() == nullptr && !m_view->isReading());
        m_placeholder->say(answer.note,
                           answer.isFetching ? m_stop
                           : hasStopped      ? m_retry
                                             : nullptr,
                           answer.isFetching && !values());
        m_stopButton->setVisible(values() &&
                                 (answer.isFetching || m_view->isReading() || m_exporter.isBusy()));
        m_retryButton->setVisible(values() && hasStopped);
        if (!values())
            m_note->setNote({});
        else if (m_exporter.isBusy())
            m_note->setNote("Exporting… " + displayText(formatSize(m_exporter.bytesWritten())),
                            viewers::Ink::Muted);
        else if (m_view->summary() != nullptr && values()->converted)
            m_note->setNote(describeError(*values(), *m_view->summary()));
        else if (!answer.note.isEmpty())
            m_note->setNote(answer.note, viewers::Ink::Muted);
        else if (m_view->isReading())
            m_note->setNote(QString("Reading the values… %1%").arg(m_view->percentRead()),
                            viewers::Ink::Muted);
        else
            m_note->setNote(hasStopped ? "Stopped." : describeSize(values()->reference), viewers::Ink::Muted);
    }

    static QString describeSize(const Tensor& tensor) {
        return displayText(countOf(tensor.count(), "element") + ", " + formatSize(tensor.byteSize()));
    }

    void show(const std::optional<TensorPair>& next) {
        m_pages->setCurrentIndex(next ? 1 : 0);
        if (next && values() ? next->isSameAs(*values()) : !next && !values())
            return;
        m_view->setValues(next, next && !chosen().data ? "Reference" : "Values");
        m_exportReference->setIconText(next && next->converted ? "Export reference…" : "Export…");
        m_workbench.refreshActions();
    }

    void exportSide(const Tensor& tensor, const QString& suffix) {
        m_exporter.offer(tensor, displayText(chosen().name) + suffix,
                         chosen().data ? m_session.shown()->model : std::nullopt);
    }

    Workbench& m_workbench;
    Session& m_session;
    bool m_isInView = false;
    bool m_isListStale = true;
    /// A value that was asked for by name, until the selection changes.
    std::string m_wanted;
    std::vector<TensorChoice> m_choices;
    std::optional<Activations> m_activations;
    TensorExporter m_exporter{m_workbench, [this] { refresh(); }};

    QAction* m_exportReference = nullptr;
    QAction* m_exportConverted = nullptr;
    QAction* m_stop = nullptr;
    QAction* m_retry = nullptr;
    QAction* m_selectOutputs = nullptr;
    QWidget* m_header = nullptr;
    QToolButton* m_stopButton = nullptr;
    QToolButton* m_retryButton = nullptr;
    QComboBox* m_choice = new QComboBox;
    HeaderNote* m_note = new HeaderNote("tensorNote");
    QStackedWidget* m_pages = new QStackedWidget;
    Placeholder* m_placeholder = new Placeholder("tensorPlaceholder");
    TensorView* m_view = new TensorView;
};

} // namespace

std::unique_ptr<Feature> makeTensorFeature(Workbench& workbench) {
    return std::make_unique<TensorFeature>(workbench);
}

} // namespace fxsleuth::app

#include "app/window/convert/convert_feature.h"

#include "app/window/convert/banner_stack.h"
#include "app/window/convert/converter_controls.h"
#include "app/window/convert/options_dialog.h"
#include "app/window/workbench/prompts.h"
#include "core/converter/artifact_file.h"
#include "core/converter/registry.h"
#include "minifier/arguments.h"
#include "viewers/theme.h"

#include <QAction>
#include <QMainWindow>
#include <QMenu>
#include <QToolBar>

namespace fxsleuth::app {
namespace {

using Menu = Workbench::Menu;

class ConvertFeature : public Feature {
public:
    explicit ConvertFeature(Workbench& workbench)
        : Feature("convert"), m_workbench(workbench), m_session(workbench.session()),
          m_saveJob(workbench, "savingArtifact") {
        auto* banners = new BannerStack(m_session);
        workbench.addBanner(banners);
        addActions();
        workbench.toolBar().addWidget(new ConverterControls(workbench, m_showOptions, m_compare));
        workbench.toolBar().addSeparator();
        connect(&m_session, &Session::verdictChanged, this, &ConvertFeature::showBlame);
        connect(banners, &BannerStack::setUpRequested, &workbench, &Workbench::convertersRequested);
    }

    bool isBusy() const override { return m_saveJob.isRunning(); }

private:
    void addActions() {
        const auto hasModel = [this] { return m_session.hasModel(); };
        m_workbench.addAction(Menu::Convert, {"check", "&Check again", {"Ctrl+R"}, hasModel},
                              [this] { m_session.check(); });
        m_showOptions = m_workbench.addAction(Menu::Convert, {"converterOptions", "&Options…"},
                                              [this] { askForOptions(m_session, &m_workbench.window()); });
        m_compare = m_workbench.addAction(
            Menu::Convert, {"compareArtifact", "Compare an &artifact…", {}, hasModel}, [this] {
                m_workbench.askForPath(
                    {.title = "Compare an artifact with the model",
                     .filters = {"Artifacts (*.tflite *.circle *.pte *.onnx)", "All files (*)"}},
                    [this](const fs::path& file) { m_session.compareWith(file); });
            });
        m_workbench.addAction(
            Menu::Convert,
            {"saveArtifact", "&Save the artifact…", {}, [this] { return artifact() != nullptr; }}, [this] {
                const fs::path name =
                    m_session.wholeModel()->path.filename().replace_extension(artifact()->path.extension());
                m_workbench.askForPath({.kind = Workbench::PathRequest::Kind::FileToSave,
                                        .title = "Save the artifact",
                                        .suggestedName = fromPath(name)},
                                       [this](const fs::path& file) { save(file); });
            });
        m_workbench.menu(Menu::Convert).addSeparator();
    }

    /// Null unless the whole model has converted.
    const Artifact* artifact() const {
        const Document* whole = m_session.wholeModel();
        const bool hasConverted = whole != nullptr && whole->comparedArtifact.empty() && whole->conversion &&
                                  whole->conversion->artifact;
        return hasConverted ? &*whole->conversion->artifact : nullptr;
    }

    /// Converts anew: the artifact of a check has our marks in its names, and its data files have ours.
    void save(const fs::path& output) {
        if (!m_session.hasModel())
            return;
        std::vector<std::string> command =
            minifier::convertCommandLine(*m_session.wholeModel()->model, m_session.settings());
        command.insert(command.end(), {"-o", output.string()});
        Q_EMIT m_session.commandStarted(command);
        m_saveJob.start(
            "Saving", output,
            [this, output, model = *m_session.wholeModel()->model,
             settings = m_session.settings()](const viewers::BackgroundJob::Context& job) {
                refuseToOverwrite({model.path(), model.options().inputsFile}, output);
                AtomicFile file(output);
                const Conversion conversion =
                    makeConverter(settings.converter, output)
                        ->convert(model, {.tracesOrigins = false, .artifactStem = output.stem()},
                                  {settings.timeout, job.stop});
                if (conversion.failure)
                    throw Error("{}", conversion.failure->message);
                storeArtifact(*conversion.artifact, output, file);
                return [this, output] {
                    Q_EMIT m_session.noticed("Saved", viewers::displayText(output.string()));
                };
            },
            [this](const QString& cause) { Q_EMIT m_session.failed("Cannot save the artifact", cause); });
    }

    void showBlame() {
        const std::optional<Verdict>& verdict = m_session.shown()->verdict;
        viewers::OriginSet blamed;
        if (verdict && verdict->failure)
            blamed.insert(verdict->failure->nodes.begin(), verdict->failure->nodes.end());
        viewers::SelectionModel& selection = m_workbench.selection();
        selection.blame(blamed);
        if (!blamed.empty() && selection.selected().empty())
            selection.select(blamed);
    }

    Workbench& m_workbench;
    Session& m_session;
    AnnouncedJob m_saveJob;
    QAction* m_showOptions = nullptr;
    QAction* m_compare = nullptr;
};

} // namespace

std::unique_ptr<Feature> makeConvertFeature(Workbench& workbench) {
    return std::make_unique<ConvertFeature>(workbench);
}

} // namespace fxsleuth::app

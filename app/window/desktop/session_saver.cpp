#include "app/window/desktop/session_saver.h"

#include "app/window/desktop/session_file.h"
#include "core/support/error.h"
#include "viewers/theme.h"

#include <QMainWindow>
#include <QStatusBar>

namespace fxsleuth::app {
namespace {

using Job = viewers::BackgroundJob::Context;

constexpr int kSavedMessageMilliseconds = 4000;

void refuseToOverwrite(const fs::path& file, std::initializer_list<fs::path> inUse) {
    std::error_code ignored;
    for (const fs::path& path : inUse) {
        if (fs::equivalent(file, path, ignored))
            throw Error("the session needs {} as it is; choose another name", file.string());
    }
}

} // namespace

OpenOptions optionsOf(const Document& document) {
    // The first method goes unnamed, as the next version of the file may call it something else.
    if (!document.model)
        return {.method = document.method == 0 ? "" : document.artifact->methods.at(document.method).method};
    OpenOptions options = document.model->options();
    // Such a model goes by its first method's name, which the user did not choose.
    if (document.model->allMethods().size() > 1)
        options.method.clear();
    return options;
}

SessionSaver::SessionSaver(Workbench& workbench) : m_workbench(workbench), m_job(workbench, "saving") {
    connect(&workbench.session(), &Session::fileOpened, this, &SessionSaver::identifyModel);
}

/// The digest is taken now, because by the time of a save the file may hold another model.
void SessionSaver::identifyModel() {
    m_file.clear();
    const Document& document = *m_workbench.session().wholeModel();
    std::optional<FileStamp> stamp = stampOf(document.path);
    try {
        if (document.model)
            document.model->requireUnchanged();
    } catch (const Error&) {
        stamp.reset();
    }
    m_model = std::make_shared<FileVersion>(document.path, stamp);
    m_digestJob.start(
        [model = m_model](const Job& job) {
            model->digest(job.stop);
            return [] {};
        },
        [](const QString&) {}); // A save tries again, and reports it.
}

bool SessionSaver::hasUnsavedWork() const {
    return std::ranges::any_of(m_workbench.features(), &Feature::hasUnsavedWork);
}

void SessionSaver::onceWorkIsSafe(const Then& then) {
    if (isSaving()) {
        m_afterSave = [this, then] { onceWorkIsSafe(then); };
    } else if (!hasUnsavedWork() || !m_model || isUnattended()) {
        then();
    } else {
        ask(m_workbench,
            {.name = "unsavedQuestion",
             .title = "Save your findings first?",
             .text = "What you have found about " +
                     viewers::displayText(m_model->path().filename().string()) +
                     " is not saved. A session file keeps it, with the settings.",
             .answers = {{"discardFindings", "Discard", then},
                         {"saveFindings", m_file.empty() ? "Save…" : "Save", [this, then] { save(then); }}}});
    }
}

void SessionSaver::save(const Then& then) {
    if (m_file.empty())
        saveAs(then);
    else
        write(m_file, then);
}

void SessionSaver::saveAs(const Then& then) {
    m_workbench.askForPath({.kind = Workbench::PathRequest::Kind::FileToSave,
                            .title = "Save the session",
                            .filters = {QString("Sessions (*%1)").arg(kSessionSuffix)},
                            .suggestedName = fromPath(suggestedFile())},
                           [this, then](const fs::path& file) { write(file, then); });
}

/// Beside the model, and never a name that is taken.
fs::path SessionSaver::suggestedFile() const {
    return unusedName(fs::absolute(m_file.empty() ? m_model->path() : m_file).replace_extension(),
                      kSessionSuffix);
}

void SessionSaver::write(const fs::path& file, const Then& then) {
    const Document& document = *m_workbench.session().wholeModel();
    const SavedSession start{.options = optionsOf(document),
                             .settings = m_workbench.session().settings(),
                             .selection = m_workbench.selection().selected()};
    std::map<std::string, Feature::Saver> savers;
    for (const auto& feature : m_workbench.features()) {
        if (Feature::Saver saver = feature->saver())
            savers[feature->objectName().toStdString()] = std::move(saver);
    }
    m_afterSave = then;
    m_job.start(
        "Saving", file,
        [this, file, start, savers, model = m_model, compared = document.comparedArtifact](const Job& job) {
            refuseToOverwrite(file, {model->path(), start.options.inputsFile, compared});
            SavedSession session = start;
            FileVersion inputs(start.options.inputsFile);
            FileVersion artifact(compared);
            session.model = referTo(*model, file, job.stop);
            session.inputs = referTo(inputs, file, job.stop);
            session.artifact = referTo(artifact, file, job.stop);
            std::vector<Then> acknowledgements;
            for (const auto& [name, saver] : savers) {
                if (const SavedPart& part = session.parts[name] = saver(); part.onSaved)
                    acknowledgements.push_back(part.onSaved);
            }
            writeSession(session, file, job.stop);
            return [this, file, model, acknowledgements] {
                if (model == m_model) {
                    m_file = file;
                    for (const Then& acknowledge : acknowledgements)
                        acknowledge();
                }
                m_workbench.window().statusBar()->showMessage("Saved " + viewers::displayText(file.string()),
                                                              kSavedMessageMilliseconds);
                Q_EMIT saved(file);
                if (const Then next = std::exchange(m_afterSave, {}))
                    next();
            };
        },
        [this](const QString& cause) {
            Q_EMIT m_workbench.session().failed("Cannot save the session", cause);
        });
}

} // namespace fxsleuth::app

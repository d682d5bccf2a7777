#include "app/window/desktop/file_opener.h"

#include "app/window/desktop/named_code.h"
#include "app/window/desktop/restoration.h"
#include "core/converter/catalogue.h"
#include "core/support/text.h"
#include "viewers/theme.h"

#include <QApplication>
#include <QPushButton>

namespace fxsleuth::app {
namespace {

using Job = viewers::BackgroundJob::Context;
using viewers::displayText;

constexpr const char* kCannotOpen = "Cannot open the session";

viewers::OriginSet thoseIn(const Graph& graph, const viewers::OriginSet& names) {
    viewers::OriginSet present;
    const auto keep = [&](const std::string& name) {
        if (names.contains(name))
            present.insert(name);
    };
    keep(viewers::kReturnOrigin);
    for (const Input& input : graph.inputs)
        keep(input.name);
    for (const Node& node : graph.nodes) {
        keep(node.name);
        std::ranges::for_each(node.origins, keep);
    }
    return present;
}

} // namespace

FileOpener::FileOpener(Workbench& workbench, SessionSaver& saver)
    : m_workbench(workbench), m_saver(saver), m_job(workbench, "restoring"),
      m_changeBanner(new Banner("fileChanged")), m_lossBanner(new Banner("sessionLosses")),
      m_locateOriginal(m_lossBanner->addButton("locateOriginal", "Locate the original…", [this] {
          m_saver.onceWorkIsSafe([this] { locateModel(m_partlyRestored); });
      })) {
    m_lossBanner->addButton("dismissLosses", "Dismiss", [this] { m_lossBanner->hide(); });
    m_changeBanner->addButton("reloadNow", "Reload", [this] { reload(); });
    workbench.addBanner(m_changeBanner);
    workbench.addBanner(m_lossBanner);

    // The saver has heard of the file by now, as it connected first.
    connect(&workbench.session(), &Session::fileOpened, this, [this] {
        m_changeBanner->hide();
        m_lossBanner->hide();
        m_watcher.watch(m_saver.model()->path(), m_saver.model()->stamp());
        if (!m_isAdopting)
            Q_EMIT opened(m_saver.model()->path());
    });
    connect(&m_watcher, &ModelWatcher::changed, this, &FileOpener::onModelChanged);
    connect(&m_watcher, &ModelWatcher::readPastEnd, this, [this] {
        if (m_workbench.session().wholeModel() != nullptr)
            offerReload("It was cut short while weights were read from it, and they came out as zeros.");
    });
}

void FileOpener::open(const fs::path& file, const OpenOptions& options, const fs::path& artifact) {
    m_saver.onceWorkIsSafe([this, file, options, artifact] {
        if (isSessionFile(file)) {
            readSessionFile(file);
        } else {
            m_job.drop();
            m_workbench.session().open(file, options, artifact);
        }
    });
}

void FileOpener::readSessionFile(const fs::path& file, const fs::path& model) {
    m_isReloading = false;
    m_job.start(
        "Opening", file,
        [this, file, model](const Job& job) {
            const auto pending = std::make_shared<Restoration>(file, readSession(file, job.stop));
            pending->findFiles(model, job.stop);
            return [this, pending] {
                if (pending->model.path.empty())
                    askWhereModelIs(pending);
                else
                    askAboutCode(pending);
            };
        },
        reportAs(kCannotOpen));
}

void FileOpener::askWhereModelIs(const Pending& pending) {
    const QString path = displayText(pending->saved.model.path.string());
    if (isUnattended()) {
        reportAs(kCannotOpen)("its model is no longer at " + path + "; put it beside the session");
        return;
    }
    ask(m_workbench,
        {.name = "locateQuestion",
         .title = "Where is the model?",
         .text = "This session is about " + path + ", which is neither there nor beside the session.",
         .answers = {{"locateModel", "Locate…", [this, file = pending->file] { locateModel(file); }}}});
}

void FileOpener::locateModel(const fs::path& sessionFile) {
    m_workbench.askForPath(
        {.title = "Locate the session's model",
         .filters = {"Models (*.pt2 *.tflite *.circle *.pte)", "All files (*)"}},
        [this, sessionFile](const fs::path& model) { readSessionFile(sessionFile, model); });
}

void FileOpener::askAboutCode(const Pending& pending) {
    const std::vector<std::string> code = codeNamedBy(pending->saved);
    const auto agree = [this, pending] { restore(pending); };
    const auto decline = [this, pending] {
        leaveOutCode(pending->saved);
        pending->saved.losses.emplace_back("The settings that name code are left out.");
        restore(pending);
    };
    if (code.empty()) {
        agree();
    } else if (isUnattended()) {
        decline();
    } else {
        ask(m_workbench, {.name = "codeQuestion",
                          .title = "This session names code to run",
                          .text = displayText(fmt::format(
                              "{} has {} that would run with your rights, some as soon as the model opens. "
                              "Allow that only "
                              "if you trust the sender. The model and the findings open either way.",
                              pending->file.filename().string(), countOf(code.size(), "setting"))),
                          .listing = code,
                          .answers = {{"allowCode", "Allow and open", agree},
                                      {"declineCode", "Open without it", decline}}});
    }
}

void FileOpener::restore(const Pending& pending) {
    std::map<std::string, Feature::Loader> loaders;
    for (const auto& feature : m_workbench.features()) {
        if (Feature::Loader loader = feature->loader())
            loaders[feature->objectName().toStdString()] = std::move(loader);
    }
    m_job.start(
        "Opening", pending->file,
        [this, pending, loaders, operators = m_workbench.session().operators()](const Job& job) {
            pending->openModel(operators);
            pending->loadParts(loaders, job.stop);
            return [this, pending] { show(*pending); };
        },
        reportAs(kCannotOpen));
}

void FileOpener::show(const Restoration& restoration) {
    const SavedSession& saved = restoration.saved;
    adopt(restoration.document, saved.settings, saved.options.operators, saved.selection);
    const viewers::OriginSet selection = m_workbench.selection().selected();
    for (const std::function<void()>& showPart : restoration.partsToShow) {
        if (showPart)
            showPart();
    }
    if (m_workbench.selection().selected() != selection && !m_workbench.session().showsSubgraph())
        m_workbench.selection().select(selection);
    Q_EMIT opened(restoration.file);
    Q_EMIT m_workbench.session().commandStarted({restoration.file.string()});

    const bool isSame = restoration.model.isSame;
    if (isSame && saved.losses.empty()) {
        m_saver.setFile(restoration.file);
        return;
    }
    QStringList sentences;
    if (!isSame) {
        sentences += displayText(restoration.model.path.string()) +
                     " is not the model that the session was saved with, so its findings are not shown.";
    }
    for (const std::string& loss : saved.losses)
        sentences += displayText(loss);
    sentences += displayText(restoration.file.filename().string()) + " stays as it is; Save asks for a name.";
    m_partlyRestored = restoration.file;
    m_locateOriginal->setVisible(!isSame);
    m_lossBanner->present(
        {Banner::Tone::Warning, isSame ? "Opened in part" : "The model has changed", sentences.join(' ')});
}

void FileOpener::reload() {
    m_saver.onceWorkIsSafe([this] { readModelAgain(true); });
}

void FileOpener::onModelChanged() {
    const bool isOccupied = m_saver.isSaving() || !m_workbench.session().opening().empty() ||
                            (isBusy() && !m_isReloading) || QApplication::activeModalWidget() != nullptr;
    if (m_saver.hasUnsavedWork())
        offerReload(
            "Your findings are about the version that is open, whose weights can no longer be trusted.");
    else if (isOccupied)
        offerReload("The window still shows the earlier version.");
    else
        readModelAgain(false);
}

void FileOpener::offerReload(const QString& why) {
    const QString name = displayText(m_saver.model()->path().filename().string());
    m_changeBanner->present({Banner::Tone::Warning, "The file has changed", name + ": " + why});
}

void FileOpener::readModelAgain(bool wasAskedFor) {
    const Session& session = m_workbench.session();
    const fs::path path = session.wholeModel()->path;
    OpenOptions options = optionsOf(*session.wholeModel());
    options.takesAllMethods |= takesSeveralMethods(session.settings().converter.name);
    const auto replace = [this, &session, wasAskedFor](const std::shared_ptr<Document>& document) {
        if (!wasAskedFor && m_saver.hasUnsavedWork()) {
            onModelChanged();
            return;
        }
        QString text = displayText(document->path.filename().string()) + " was read again.";
        if (!m_saver.file().empty())
            text += " The earlier findings are in " + displayText(m_saver.file().string()) + ".";
        if (document->model)
            document->comparedArtifact = session.wholeModel()->comparedArtifact;
        minifier::HuntSettings settings = session.settings();
        forgetNodes(settings);
        adopt(document, settings, session.operators(), m_workbench.selection().selected());
        Q_EMIT m_workbench.session().noticed("Reloaded", text);
    };
    m_isReloading = true;
    m_job.start(
        "Reloading", path,
        [path, options, replace](const Job&) {
            return [replace, document = openDocument(path, options)] { replace(document); };
        },
        [this](const QString& cause) { offerReload("It cannot be read yet: " + cause); });
}

void FileOpener::adopt(std::shared_ptr<Document> document, minifier::HuntSettings settings,
                       OperatorSources operators, const viewers::OriginSet& selection) {
    viewers::OriginSet kept = thoseIn(document->tree->graph(), selection);
    m_isAdopting = true;
    m_workbench.session().adopt(std::move(document), std::move(settings), std::move(operators));
    m_isAdopting = false;
    m_workbench.selection().select(std::move(kept));
}

viewers::BackgroundJob::ErrorHandler FileOpener::reportAs(const QString& title) {
    return [this, title](const QString& cause) { Q_EMIT m_workbench.session().failed(title, cause); };
}

} // namespace fxsleuth::app

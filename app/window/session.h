#pragma once

#include "app/window/document.h"
#include "app/window/window.h"
#include "minifier/hunt.h"
#include "viewers/background_job.h"

#include <QObject>

namespace fxsleuth::app {

/// The window's state and its background work, with no widgets. No method blocks.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(minifier::HuntSettings settings) : m_settings(std::move(settings)) {}

    /// A file that cannot be opened changes nothing. A model is compared with `artifact`, if there is one.
    void open(const fs::path& file, OpenOptions options = {}, const fs::path& artifact = {});
    void stopOpening();
    /// Shows a document that was read elsewhere, with these settings, as if open() had read it.
    void adopt(std::shared_ptr<Document> document, minifier::HuntSettings settings,
               OperatorSources operators);
    /// Of an artifact that is open by itself.
    void showMethod(size_t method);
    /// For every file that is opened from now on.
    void setOperators(OperatorSources operators) { m_operators = std::move(operators); }
    const OperatorSources& operators() const { return m_operators; }
    void setConverter(const ConverterSettings& converter);
    /// Starts no check, so it suits a hunt's own settings, and those for a file that is about to open.
    void setSettings(minifier::HuntSettings settings);
    /// Checks the whole model against that file, or with an empty path against a conversion again.
    void compareWith(const fs::path& artifact);
    void check();
    void stopCheck();

    /// Shows a part of the model, with a check of its own, in place of the whole. Null shows the whole.
    void showSubgraph(std::shared_ptr<Document> subgraph);

    /// The arguments that make that command do to the whole model what the window does.
    std::vector<std::string> commandFor(std::string_view command) const;

    /// Always starts from the whole model.
    void minify(const minifier::PredicateSettings& predicate);
    /// The best result so far still arrives.
    void cancelMinify();
    void showCulprit(bool show);
    void exportResult(const fs::path& folder);

    const minifier::HuntSettings& settings() const { return m_settings; }
    /// Null until a file is open.
    const Document* wholeModel() const { return m_whole.get(); }
    const Document* shown() const { return m_shown.get(); }
    bool showsCulprit() const { return m_shown != m_whole; }
    /// Whether a model is open, and not an artifact by itself.
    bool hasModel() const { return m_whole && m_whole->model; }
    /// The file being read; empty if there is none.
    const fs::path& opening() const { return m_opening; }

    bool isMinifying() const { return m_huntJob.isRunning(); }
    bool isCancelling() const { return isMinifying() && m_isCancelling; }
    const minifier::Progress& progress() const { return m_progress; }
    /// The last result that has a culprit, or null.
    const minifier::HuntResult* result() const { return m_result.get(); }
    bool isExporting() const { return m_exportJob.isRunning(); }
    bool isBusy() const;

Q_SIGNALS:
    void shownModelChanged();
    void conversionChanged();
    void verdictChanged();
    /// Follows every change, those above included.
    void stateChanged();
    void fileOpened();
    void settingsChanged();
    /// Whatever starts an action emits the arguments of the fxsleuth command that does the same.
    void commandStarted(const std::vector<std::string>& arguments);
    void noticed(const QString& title, const QString& text);
    void failed(const QString& title, const QString& cause);

private:
    void replaceWhole(std::shared_ptr<Document> document);
    void show(std::shared_ptr<Document> document);
    void finishHunt(const minifier::HuntResult& result, std::shared_ptr<Document> culprit);
    viewers::BackgroundJob::ErrorHandler reportAs(const QString& title);

    minifier::HuntSettings m_settings;
    OperatorSources m_operators;
    std::shared_ptr<Document> m_whole;
    std::shared_ptr<Document> m_culprit;
    std::shared_ptr<Document> m_shown;
    fs::path m_opening;
    minifier::Progress m_progress;
    bool m_isCancelling = false;
    std::shared_ptr<const minifier::HuntResult> m_result;

    viewers::BackgroundJob m_openJob;
    viewers::BackgroundJob m_checkJob;
    viewers::BackgroundJob m_huntJob;
    viewers::BackgroundJob m_exportJob;
};

} // namespace fxsleuth::app

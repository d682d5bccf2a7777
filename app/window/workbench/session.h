#pragma once

#include "app/window/workbench/document.h"
#include "minifier/settings.h"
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
    /// Those that the converter had when it was last chosen, since a Python and options are for it alone.
    ConverterSettings settingsFor(const std::string& converter) const;
    /// Starts no check, so it suits a hunt's own settings, and those for a file that is about to open.
    void setSettings(minifier::HuntSettings settings);
    /// Checks the whole model against that file, or with an empty path against a conversion again.
    void compareWith(const fs::path& artifact);
    void check();
    /// Also forgets the verdict on the whole model, while a subgraph is shown.
    void checkAfresh();
    void stopCheck();

    /// Shows a part of the model, with a check of its own, in place of the whole. Null shows the whole.
    void showSubgraph(const std::shared_ptr<Document>& subgraph);

    const minifier::HuntSettings& settings() const { return m_settings; }
    /// Null until a file is open.
    const Document* wholeModel() const { return m_whole.get(); }
    const Document* shown() const { return m_shown.get(); }
    bool showsSubgraph() const { return m_shown != m_whole; }
    /// Whether a model is open, and not an artifact by itself.
    bool hasModel() const { return m_whole && m_whole->model; }
    /// The file being read; empty if there is none.
    const fs::path& opening() const { return m_opening; }

    bool isBusy() const { return m_openJob.isRunning() || m_checkJob.isRunning(); }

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
    void announceArtifact();
    viewers::BackgroundJob::ErrorHandler reportAs(const QString& title);

    minifier::HuntSettings m_settings;
    std::map<std::string, ConverterSettings> m_earlierConverters;
    OperatorSources m_operators;
    std::shared_ptr<Document> m_whole;
    std::shared_ptr<Document> m_shown;
    fs::path m_opening;

    viewers::BackgroundJob m_openJob;
    viewers::BackgroundJob m_checkJob;
};

} // namespace fxsleuth::app

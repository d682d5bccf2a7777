#include "app/window/workbench/session.h"

#include "app/window/workbench/checking.h"
#include "core/converter/catalogue.h"

namespace fxsleuth::app {
namespace {

using Job = viewers::BackgroundJob::Context;

} // namespace

// The lambdas that run on a job's thread capture `this` only to pass it on to what they post back.

void Session::open(const fs::path& file, OpenOptions options, const fs::path& artifact) {
    options.operators = m_operators;
    options.takesAllMethods = takesSeveralMethods(m_settings.converter.name) || !artifact.empty();
    m_opening = file;
    m_openJob.start(
        [this, file, options, artifact](const Job&) {
            const std::shared_ptr<Document> document = openDocument(file, options);
            if (!artifact.empty() && !document->model)
                throw Error(
                    "{} is a converted model itself; compare an artifact with the .pt2 that it came from",
                    file.string());
            document->comparedArtifact = artifact;
            return [this, document] { replaceWhole(document); };
        },
        [this](const QString& message) {
            m_opening.clear();
            reportAs("Cannot open the file")(message);
        });
    Q_EMIT stateChanged();
}

void Session::stopOpening() {
    m_openJob.drop();
    m_opening.clear();
    Q_EMIT stateChanged();
}

void Session::adopt(std::shared_ptr<Document> document, minifier::HuntSettings settings,
                    OperatorSources operators) {
    m_openJob.drop();
    m_settings = std::move(settings);
    m_operators = std::move(operators);
    Q_EMIT settingsChanged();
    replaceWhole(std::move(document));
}

void Session::replaceWhole(std::shared_ptr<Document> document) {
    m_opening.clear();
    m_whole = std::move(document);
    Q_EMIT fileOpened();
    if (m_whole->artifact)
        announceArtifact();
    show(m_whole);
}

void Session::showMethod(size_t method) {
    if (!m_whole || !m_whole->artifact || !m_opening.empty())
        return;
    m_openJob.start(
        [this, path = m_whole->path, artifact = m_whole->artifact, method](const Job&) {
            return [this, document = makeDocument(path, artifact, method)] {
                m_whole = document;
                announceArtifact();
                show(document);
            };
        },
        reportAs("Cannot show the method"));
}

void Session::show(std::shared_ptr<Document> document) {
    m_checkJob.drop();
    m_shown = std::move(document);
    Q_EMIT shownModelChanged();
    if (m_shown->model && !m_shown->verdict) {
        check();
        return;
    }
    Q_EMIT conversionChanged();
    Q_EMIT verdictChanged();
    Q_EMIT stateChanged();
}

void Session::setConverter(const ConverterSettings& converter) {
    m_earlierConverters[m_settings.converter.name] = m_settings.converter;
    m_settings.converter = converter;
    Q_EMIT settingsChanged();
    if (m_whole)
        m_whole->comparedArtifact.clear();
    checkAfresh();
}

ConverterSettings Session::settingsFor(const std::string& converter) const {
    if (converter == m_settings.converter.name)
        return m_settings.converter;
    const auto earlier = m_earlierConverters.find(converter);
    return earlier != m_earlierConverters.end() ? earlier->second : ConverterSettings{.name = converter};
}

void Session::checkAfresh() {
    if (m_whole)
        m_whole->forgetCheck();
    check();
}

void Session::setSettings(minifier::HuntSettings settings) {
    m_settings = std::move(settings);
    Q_EMIT settingsChanged();
    Q_EMIT stateChanged();
}

void Session::announceArtifact() {
    std::vector<std::string> words{"inspect", m_whole->path.string()};
    if (m_whole->artifact->methods.size() > 1)
        words.insert(words.end(), {"--method", m_whole->artifact->methods.at(m_whole->method).method});
    Q_EMIT commandStarted(words);
}

void Session::showSubgraph(const std::shared_ptr<Document>& subgraph) {
    // It may have been checked with other settings.
    if (subgraph && subgraph != m_shown)
        subgraph->forgetCheck();
    if (const auto& document = subgraph ? subgraph : m_whole; document && document != m_shown)
        show(document);
}

void Session::compareWith(const fs::path& artifact) {
    if (!hasModel())
        return;
    m_whole->comparedArtifact = artifact;
    m_whole->forgetCheck();
    if (showsSubgraph())
        show(m_whole);
    else
        check();
}

void Session::check() {
    if (!m_shown || !m_shown->model)
        return;
    startCheck(m_checkJob, m_shown, m_settings, [this](CheckNews news) {
        if (news == CheckNews::Stages)
            Q_EMIT conversionChanged();
        else if (news == CheckNews::Verdict)
            Q_EMIT verdictChanged();
        Q_EMIT stateChanged();
    });
    if (m_shown == m_whole)
        Q_EMIT commandStarted(checkCommandFor(*m_whole, m_settings));
    Q_EMIT conversionChanged();
    Q_EMIT verdictChanged();
    Q_EMIT stateChanged();
}

void Session::stopCheck() {
    if (!m_checkJob.isRunning())
        return;
    m_checkJob.drop();
    m_shown->problem = "The check was stopped.";
    Q_EMIT stateChanged();
}

viewers::BackgroundJob::ErrorHandler Session::reportAs(const QString& title) {
    return [this, title](const QString& cause) {
        Q_EMIT failed(title, cause);
        Q_EMIT stateChanged();
    };
}

} // namespace fxsleuth::app

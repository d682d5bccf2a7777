#include "app/window/stages/conversions.h"

#include "app/window/workbench/checking.h"
#include "minifier/arguments.h"

namespace fxsleuth::app {
namespace {

using viewers::SharedStage;
using viewers::StageSeries;

/// Copies only the stages that are new, so that a pane can tell that what it shows is still current.
void catchUp(std::vector<SharedStage>& known, const Document& document) {
    const std::vector<Stage>& stages = document.stages();
    const auto isSame = [](const SharedStage& old, const Stage& now) {
        return old->name == now.name && old->graph == now.graph && old->duration == now.duration;
    };
    const auto [firstStale, firstNew] = std::ranges::mismatch(known, stages, isSame);
    known.erase(firstStale, known.end());
    std::transform(firstNew, stages.end(), std::back_inserter(known),
                   [](const Stage& stage) { return std::make_shared<const Stage>(stage); });
}

std::vector<SharedStage> firstStagesOf(const Document& document) {
    if (document.model) {
        return {std::make_shared<const Stage>(
            Stage{.name = "exported", .graph = {document.tree, &document.tree->graph()}})};
    }
    std::vector<SharedStage> pages;
    pages.reserve(document.pages.size());
    for (const Stage& page : document.pages)
        pages.push_back(std::make_shared<const Stage>(page));
    return pages;
}

std::string noteOnPrograms(const Document& document) {
    const size_t count = document.model ? document.model->allMethods().size() : 0;
    if (count < 2)
        return {};
    return fmt::format("These are the stages of {}, the first of {} programs. Open another with --method.",
                       document.model->program().method, count);
}

} // namespace

void Conversions::update(const std::set<std::string>& converters) {
    const Document& document = *m_session.shown();
    if (document.tree != m_model) {
        m_model = document.tree;
        m_first = firstStagesOf(document);
        m_note = noteOnPrograms(document);
        m_sideChecks.clear();
    }
    catchUp(m_stages, document);
    std::erase_if(m_sideChecks, [&](const auto& entry) {
        const auto& [converter, check] = entry;
        return isOfSession(converter) || check.command != commandFor(converter) ||
               (!converters.contains(converter) && !check.document->verdict);
    });
    for (const std::string& converter : converters) {
        if (document.model && !isOfSession(converter) && !m_sideChecks.contains(converter))
            start(converter);
    }
}

bool Conversions::isOfSession(const std::string& converter) const {
    return converter.empty() ||
           (converter == m_session.settings().converter.name && m_session.shown()->comparedArtifact.empty());
}

minifier::HuntSettings Conversions::settingsWith(const std::string& converter) const {
    minifier::HuntSettings settings = m_session.settings();
    settings.converter = m_session.settingsFor(converter);
    return settings;
}

std::vector<std::string> Conversions::commandFor(const std::string& converter) const {
    return minifier::checkCommandLine(*m_session.shown()->model, settingsWith(converter));
}

void Conversions::start(const std::string& converter) {
    const Document& shown = *m_session.shown();
    SideCheck& check = m_sideChecks[converter];
    check.document =
        std::make_shared<Document>(Document{.path = shown.path, .tree = shown.tree, .model = shown.model});
    check.command = commandFor(converter);
    check.stages.clear();
    startCheck(check.job, check.document, settingsWith(converter), [this, &check](CheckNews) {
        catchUp(check.stages, *check.document);
        Q_EMIT changed();
    });
    if (!m_session.showsSubgraph())
        Q_EMIT m_session.commandStarted(check.command);
}

void Conversions::stop(const std::string& converter) {
    SideCheck& check = m_sideChecks.at(converter);
    check.job.drop();
    check.document->problem = "The check was stopped.";
    Q_EMIT changed();
}

void Conversions::restart(const std::string& converter) {
    start(converter);
    Q_EMIT changed();
}

bool Conversions::isBusy() const {
    return std::ranges::any_of(m_sideChecks, [](const auto& entry) { return entry.second.job.isRunning(); });
}

const Document* Conversions::sideCheckOf(const std::string& converter) const {
    const auto found = m_sideChecks.find(converter);
    return found != m_sideChecks.end() ? found->second.document.get() : nullptr;
}

StageSeries Conversions::modelAlone() const {
    return {.model = m_model, .stages = {m_first.front()}};
}

StageSeries Conversions::seriesOf(const std::string& converter) const {
    if (m_session.shown()->artifact)
        return {.kind = StageSeries::Kind::Pages, .model = m_model, .stages = m_first};
    const auto side = m_sideChecks.find(converter);
    const Document& document = side != m_sideChecks.end() ? *side->second.document : *m_session.shown();
    StageSeries series{
        .kind = StageSeries::Kind::Conversion, .model = m_model, .stages = m_first, .note = m_note};
    std::ranges::copy(side != m_sideChecks.end() ? side->second.stages : m_stages,
                      std::back_inserter(series.stages));
    if (document.conversion && document.conversion->failure)
        series.failedStage = document.conversion->failure->stage;
    if (!document.conversion && !document.verdict && document.problem.isEmpty()) {
        const bool hasStep = !document.step.empty() && document.step != series.stages.back()->name;
        series.runningStage = hasStep ? document.step : "converting";
    }
    return series;
}

} // namespace fxsleuth::app

#include "app/window/hunt/hunt_channel.h"
#include "app/window/hunt/hunt_controller.h"
#include "minifier/arguments.h"
#include "minifier/selection/tester.h"
#include "minifier/stored.h"
#include "viewers/theme.h"

#include <nlohmann/json.hpp>

// The part of the controller that runs hunts and tests.
namespace fxsleuth::app {

using Job = viewers::BackgroundJob::Context;
using Kind = minifier::PredicateSettings::Kind;
using minifier::HuntResult;
using minifier::HuntSettings;
using minifier::NodeSet;

/// Saves starting the converter for each test. Only the job's thread touches `tester`.
struct HuntController::WarmTester {
    Json settings;
    std::optional<minifier::SelectionTester> tester;
};

HuntSettings HuntController::settingsWithin(const NodeSet& nodes) const {
    HuntSettings settings = m_session.settings();
    settings.within = index().namesOf(nodes);
    settings.pinned = index().namesOf(m_state.pinned);
    return settings;
}

std::vector<std::string> HuntController::minifyCommand(const Model& model, const HuntSettings& settings,
                                                       const fs::path& folder) {
    std::vector<std::string> words = minifier::minifyCommandLine(model, settings);
    words.insert(words.end(), {"-o", folder.string()});
    return words;
}

void HuntController::announce(const Job& job, const std::vector<std::string>& command) {
    job.post([this, command] { Q_EMIT m_session.commandStarted(command); });
}

/// Its end waits for its workers, and removes the values that it recorded.
void HuntController::retireTester() {
    if (!m_tester)
        return;
    m_retireJob.start(
        [tester = std::exchange(m_tester, nullptr)](const Job&) mutable {
            tester.reset();
            return [] {};
        },
        reportAs("Cannot stop the converter"));
}

void HuntController::beginRun(const QString& name, Phase phase) {
    m_showJob.drop();
    m_session.showSubgraph(nullptr);
    beginStep(name);
    m_stateBeforeRun = m_state;
    m_phase = phase;
}

void HuntController::minify() {
    startHunt("minifying", m_state.isNarrowedByHand ? *m_state.suspects : NodeSet());
}

void HuntController::minifyWithin(const NodeSet& nodes) {
    startHunt("minifying within the selection", nodes);
}

void HuntController::startHunt(const QString& name, const NodeSet& within) {
    const HuntSettings settings = settingsWithin(within);
    beginRun(name, Phase::Minifying);
    m_state.suspects = within.empty() ? std::nullopt : std::optional(within);
    m_state.isNarrowedByHand = false;
    m_currentCulprit = 0;
    retireTester();
    m_channel = std::make_shared<HuntChannel>();
    m_runJob.start(
        [this, model = *m_session.wholeModel()->model, settings, index = m_index,
         channel = m_channel](const Job& job) {
            announce(job, minifyCommand(model, settings, "repro"));
            const auto result = std::make_shared<const HuntResult>(minifier::detachedFrom(
                model, minifier::hunt(model, settings, channel->observer(*index, job.stop), job.stop)));
            return [this, result] { finishHunt(result); };
        },
        endRunAs("Cannot minify"));
    m_newsTimer.start();
    Q_EMIT changed();
    Q_EMIT started();
}

void HuntController::collectNews() {
    if (!m_channel)
        return;
    // Asked first, so that a hunt which is said to rest has no news left.
    const bool comesToRest = m_phase == Phase::Pausing && m_channel->isWaiting();
    HuntChannel::News news = m_channel->collect();
    if (comesToRest)
        m_phase = Phase::Paused;
    for (const TrialRecord& record : news.trials.records())
        addTrial(record);
    if (!news.best.empty())
        m_state.suspects = std::move(news.best);
    m_culpritsSoFar.insert(m_culpritsSoFar.end(), news.culprits.begin(), news.culprits.end());
    if (comesToRest || !news.trials.records().empty() || !news.culprits.empty())
        Q_EMIT changed();
}

void HuntController::addTrial(TrialRecord record) {
    m_log.add(std::move(record));
    ++m_state.endTrial;
}

void HuntController::finishHunt(const std::shared_ptr<const HuntResult>& result) {
    collectNews();
    if (result->culprits.empty()) {
        endRunInVain();
        Q_EMIT m_session.noticed(result->wasCancelled ? "No result" : "Nothing to minify",
                                 viewers::displayText(result->note));
        return;
    }
    m_state.result = result;
    // A finished hunt marks its culprits, and has no more use for the dimming.
    const minifier::Culprit& last = result->culprits.back();
    m_state.suspects = last.isFinished ? std::nullopt : std::optional(index().find(last.nodes));
    endRun();
    Q_EMIT culpritFound();
}

void HuntController::endRun() {
    m_newsTimer.stop();
    m_channel.reset();
    m_culpritsSoFar.clear();
    m_currentCulprit = 0;
    m_stateBeforeRun = {};
    m_phase = Phase::Idle;
    Q_EMIT changed();
}

/// Only its trials stay. With none, there is nothing to undo either.
void HuntController::endRunInVain() {
    const bool hasTried = trialsOfThisRun() > 0;
    m_stateBeforeRun.endTrial = m_state.endTrial;
    m_state = m_stateBeforeRun;
    if (!hasTried) {
        const_cast<QUndoCommand*>(m_history.command(m_history.index() - 1))->setObsolete(true);
        m_history.undo();
    }
    endRun();
}

void HuntController::test(const NodeSet& nodes) {
    const Document& whole = *m_session.wholeModel();
    const HuntSettings& settings = m_session.settings();
    const std::vector<std::string> names = index().namesOf(minifier::unionOf(nodes, m_state.pinned));
    const bool seeksWholeFailure = settings.predicate.kind == Kind::Auto &&
                                   settings.predicate.match.empty() && whole.verdict &&
                                   whole.comparedArtifact.empty();
    if (Json encoded = minifier::encodeSettings(settings); !m_tester || m_tester->settings != encoded) {
        retireTester();
        m_tester = std::make_shared<WarmTester>();
        m_tester->settings = std::move(encoded);
    }
    beginRun("testing", Phase::Testing);
    m_runJob.start(
        [this, model = *whole.model, settings, nodes, names, index = m_index, warm = m_tester,
         sought = seeksWholeFailure ? whole.verdict->failure
                                    : std::nullopt](const Job& job) -> viewers::BackgroundJob::Delivery {
            announce(job, minifier::checkCommandLine(model, settings, names));
            try {
                if (!warm->tester)
                    warm->tester.emplace(model, settings);
                TrialRecord record =
                    TrialRecord::of(warm->tester->test(names, sought, job.stop).trial, *index);
                return [this, record, nodes] {
                    addTrial(record);
                    m_state.tested = nodes;
                    if (record.outcome == minifier::Outcome::SameFailure) {
                        m_state.suspects = nodes;
                        m_state.isNarrowedByHand = true;
                    }
                    endRun();
                };
            } catch (const Cancelled&) {
                return [this] { endRunInVain(); };
            }
        },
        endRunAs("Cannot test the selection"));
    Q_EMIT changed();
    Q_EMIT started();
}

void HuntController::setPaused(bool isPaused) {
    if (!isHunting() || m_phase == Phase::Stopping)
        return;
    m_channel->setPaused(isPaused);
    m_phase = isPaused ? Phase::Pausing : Phase::Minifying;
    Q_EMIT changed();
}

void HuntController::cancel() {
    if (m_phase == Phase::Idle)
        return;
    m_phase = Phase::Stopping;
    m_runJob.requestStop();
    Q_EMIT changed();
}

viewers::BackgroundJob::ErrorHandler HuntController::endRunAs(const QString& title) {
    return [this, title](const QString& cause) {
        collectNews();
        endRunInVain();
        Q_EMIT m_session.failed(title, cause);
    };
}

} // namespace fxsleuth::app

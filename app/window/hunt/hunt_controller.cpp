#include "app/window/hunt/hunt_controller.h"

#include "minifier/arguments.h"
#include "minifier/export.h"
#include "minifier/result_json.h"
#include "viewers/theme.h"

namespace fxsleuth::app {
namespace {

using Job = viewers::BackgroundJob::Context;
using Kind = minifier::PredicateSettings::Kind;
using minifier::NodeSet;

constexpr std::chrono::milliseconds kNewsInterval(100);
constexpr int kUndoLimit = 100;

} // namespace

/// It swaps states, so whatever a hunt adds after its step began is undone and redone with that step.
class HuntController::Step : public QUndoCommand {
public:
    Step(HuntController& hunt, const QString& name)
        : QUndoCommand(name), m_hunt(hunt), m_other(hunt.m_state) {}

    void undo() override { m_hunt.swapState(m_other); }
    void redo() override {
        if (std::exchange(m_wasPushed, true))
            m_hunt.swapState(m_other);
    }

private:
    HuntController& m_hunt;
    HuntState m_other;
    bool m_wasPushed = false;
};

// The lambdas that run on a job's thread capture `this` only to pass it on to what they post back.

HuntController::HuntController(Session& session) : m_session(session) {
    m_history.setUndoLimit(kUndoLimit);
    m_newsTimer.setInterval(kNewsInterval);
    connect(&m_newsTimer, &QTimer::timeout, this, &HuntController::collectNews);
    connect(&session, &Session::fileOpened, this, [this] {
        m_index.reset();
        restore({}, {});
    });
    // A pipeline stays imported in the tester's worker, and a new check may follow an edit to it.
    connect(&session, &Session::verdictChanged, this, [this] {
        if (!m_session.wholeModel()->verdict)
            retireTester();
    });
}

/// The stack announces its own clearing as it goes.
HuntController::~HuntController() {
    m_history.blockSignals(true);
}

bool HuntController::canJudge() const {
    const minifier::PredicateSettings& predicate = m_session.settings().predicate;
    const bool lacksScript = predicate.kind == Kind::Script && predicate.script.empty();
    const bool lacksOperator = minifier::namesOperator(predicate.kind) && predicate.operatorName.empty();
    return isReady() && !lacksScript && !lacksOperator;
}

bool HuntController::isBusy() const {
    return (m_phase != Phase::Idle && m_phase != Phase::Paused) || m_showJob.isRunning() || isWriting();
}

bool HuntController::hasUnsavedWork() const {
    return isHunting() || (m_state.result && m_state.result != m_keptResult.lock()) ||
           (m_state.isNarrowedByHand && m_state.suspects != m_keptSuspects);
}

void HuntController::noteSaved(const HuntState& state) {
    m_keptResult = state.result;
    m_keptSuspects = state.suspects;
}

const NodeIndex& HuntController::index() const {
    if (!m_index)
        m_index = std::make_shared<NodeIndex>(*m_session.wholeModel()->model);
    return *m_index;
}

std::span<const TrialRecord> HuntController::trials() const {
    return std::span(m_log.records()).subspan(m_state.firstTrial, m_state.endTrial - m_state.firstTrial);
}

std::span<const minifier::Culprit> HuntController::culprits() const {
    return isHunting() || !m_state.result ? m_culpritsSoFar : m_state.result->culprits;
}

void HuntController::restore(HuntState state, TrialLog log) {
    for (viewers::BackgroundJob* job : {&m_runJob, &m_showJob, &m_writeJob})
        job->drop();
    m_newsTimer.stop();
    m_channel.reset();
    retireTester();
    m_culpritsSoFar.clear();
    m_phase = Phase::Idle;
    m_log = std::move(log);
    m_state = std::move(state);
    m_state.firstTrial = 0;
    m_state.endTrial = m_log.records().size();
    m_currentCulprit = 0;
    noteSaved(m_state);
    m_history.clear();
    Q_EMIT trialsReplaced();
    Q_EMIT changed();
    if (m_state.result)
        Q_EMIT culpritFound();
}

void HuntController::beginStep(const QString& name) {
    m_history.push(new Step(*this, name));
    m_log.keepFirst(m_state.endTrial);
    m_state.tested.clear();
}

void HuntController::swapState(HuntState& other) {
    std::swap(m_state, other);
    if (m_state.result != other.result) {
        m_currentCulprit = 0;
        m_showJob.drop();
    }
    Q_EMIT trialsReplaced();
    if (m_state.result != other.result && m_session.showsSubgraph())
        m_session.showSubgraph(nullptr);
    Q_EMIT changed();
}

void HuntController::setPinned(const NodeSet& nodes, bool isPinned) {
    beginStep(isPinned ? "pinning" : "unpinning");
    m_state.pinned =
        isPinned ? minifier::unionOf(m_state.pinned, nodes) : minifier::differenceOf(m_state.pinned, nodes);
    Q_EMIT changed();
}

void HuntController::suspectOnly(const NodeSet& nodes) {
    beginStep("narrowing");
    m_state.suspects = nodes;
    m_state.isNarrowedByHand = true;
    Q_EMIT changed();
}

void HuntController::ruleOut(const NodeSet& nodes) {
    NodeSet rest = minifier::differenceOf(
        m_state.suspects ? *m_state.suspects : minifier::nodeRange(0, index().size()), nodes);
    if (rest.empty()) {
        Q_EMIT m_session.noticed("No suspect would be left",
                                 "Select fewer nodes, or clear the dimming first.");
        return;
    }
    beginStep("ruling out");
    m_state.suspects = std::move(rest);
    m_state.isNarrowedByHand = true;
    Q_EMIT changed();
}

void HuntController::clearSuspects() {
    beginStep("clearing the dimming");
    m_state.suspects.reset();
    m_state.isNarrowedByHand = false;
    Q_EMIT changed();
}

void HuntController::startOver() {
    beginStep("starting over");
    HuntState empty{.firstTrial = m_state.endTrial, .endTrial = m_state.endTrial};
    swapState(empty);
}

void HuntController::dismissTest() {
    m_state.tested.clear();
    Q_EMIT changed();
}

void HuntController::chooseCulprit(size_t position) {
    m_currentCulprit = position;
    Q_EMIT changed();
}

void HuntController::showCulprit() {
    m_showJob.start(
        [this, model = culprits()[m_currentCulprit].model](const Job&) {
            return [this, document = makeDocument(model)] { m_session.showSubgraph(document); };
        },
        reportAs("Cannot show the culprit"));
}

void HuntController::exportResult(const fs::path& folder) {
    // Another file may have opened while the folder was being chosen.
    if (!m_state.result || isWriting())
        return;
    m_writeJob.start(
        [this, model = *m_session.wholeModel()->model, result = m_state.result, folder](const Job& job) {
            announce(job, minifyCommand(model, result->settings, folder));
            std::string text = fmt::format(
                "repro.pt2, repro.py and report.md are in {}{}", (folder / minifier::folderName(0)).string(),
                result->culprits.size() > 1 ? " to " + minifier::folderName(result->culprits.size() - 1)
                                            : "");
            for (const std::string& warning : minifier::exportResult(*result, folder))
                text += "; " + warning;
            return [this, result, text] {
                m_keptResult = result;
                Q_EMIT m_session.noticed("Exported", viewers::displayText(text));
                Q_EMIT changed();
            };
        },
        reportAs("Cannot export"));
    Q_EMIT changed();
}

void HuntController::writeReport() {
    m_writeJob.start(
        [this, result = m_state.result, position = m_currentCulprit](const Job&) {
            return [this, text = minifier::reportText(*result, result->culprits.at(position))] {
                Q_EMIT reportWritten(QString::fromStdString(text));
                Q_EMIT changed();
            };
        },
        reportAs("Cannot write the report"));
    Q_EMIT changed();
}

viewers::BackgroundJob::ErrorHandler HuntController::reportAs(const QString& title) {
    return [this, title](const QString& cause) {
        Q_EMIT m_session.failed(title, cause);
        Q_EMIT changed();
    };
}

} // namespace fxsleuth::app

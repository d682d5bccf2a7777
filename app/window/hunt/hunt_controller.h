#pragma once

#include "app/window/hunt/trial_log.h"
#include "app/window/workbench/session.h"

#include <QTimer>
#include <QUndoStack>

#include <span>

namespace fxsleuth::app {

class HuntChannel;

/// All that one step of undo puts back.
struct HuntState {
    /// Unset while no node is ruled out.
    std::optional<minifier::NodeSet> suspects;
    /// Whether the user narrowed them, so that the next hunt starts from them. Otherwise a hunt left them.
    bool isNarrowedByHand = false;
    minifier::NodeSet pinned;
    /// The last one that has a culprit.
    std::shared_ptr<const minifier::HuntResult> result;
    /// The part of the log that is listed.
    size_t firstTrial = 0;
    size_t endTrial = 0;
    /// What the last step tested, if it was a test by hand; its verdict is the last trial.
    minifier::NodeSet tested;
};

/// The hunt on the session's whole model, run by the minifier or by hand. It has no widgets, and never
/// blocks.
class HuntController : public QObject {
    Q_OBJECT

public:
    enum class Phase { Idle, Testing, Minifying, Pausing, Paused, Stopping };

    explicit HuntController(Session& session);
    ~HuntController() override;

    Phase phase() const { return m_phase; }
    /// Whether there is a model, and neither a hunt nor a test runs.
    bool isReady() const { return m_phase == Phase::Idle && m_session.hasModel(); }
    /// Whether, besides, the predicate has what it needs.
    bool canJudge() const;
    bool isBusy() const;
    bool isHunting() const { return m_channel != nullptr; }
    bool isWriting() const { return m_writeJob.isRunning(); }
    bool hasUnsavedWork() const;

    /// Needs an open model.
    const NodeIndex& index() const;
    const HuntState& state() const { return m_state; }
    std::span<const TrialRecord> trials() const;
    /// How many of them the running hunt has made.
    size_t trialsOfThisRun() const { return m_state.endTrial - m_stateBeforeRun.endTrial; }
    /// Those that the running hunt has finished, or else those of the result.
    std::span<const minifier::Culprit> culprits() const;
    /// The one that is shown and copied.
    size_t currentCulprit() const { return m_currentCulprit; }
    QUndoStack& history() { return m_history; }

    /// From the suspects that were chosen by hand, or else from the whole model.
    void minify();
    void minifyWithin(const minifier::NodeSet& nodes);
    /// If they fail, they become the suspects.
    void test(const minifier::NodeSet& nodes);
    void setPaused(bool isPaused);
    /// The best result so far still arrives.
    void cancel();

    void setPinned(const minifier::NodeSet& nodes, bool isPinned);
    void suspectOnly(const minifier::NodeSet& nodes);
    void ruleOut(const minifier::NodeSet& nodes);
    void clearSuspects();
    void startOver();
    void dismissTest();

    void chooseCulprit(size_t position);
    /// Shows the current culprit in place of the whole model.
    void showCulprit();
    void exportResult(const fs::path& folder);
    /// Ends in reportWritten.
    void writeReport();

    /// Of the model under hunt. The history starts afresh.
    void restore(HuntState state, TrialLog log);
    /// Says that a session file holds that state.
    void noteSaved(const HuntState& state);

Q_SIGNALS:
    void changed();
    /// Precedes `changed` when the listed trials are not just those from before and new ones.
    void trialsReplaced();
    void started();
    /// A hunt has ended with a culprit, or one has been restored.
    void culpritFound();
    void reportWritten(const QString& markdown);

private:
    class Step;
    struct WarmTester;

    /// Call before changing the state.
    void beginStep(const QString& name);
    void swapState(HuntState& other);
    minifier::HuntSettings settingsWithin(const minifier::NodeSet& nodes) const;
    /// These two are for a job's thread, since a short list of many nodes takes time to find.
    static std::vector<std::string> minifyCommand(const Model& model, const minifier::HuntSettings& settings,
                                                  const fs::path& folder);
    void announce(const viewers::BackgroundJob::Context& job, const std::vector<std::string>& command);
    void retireTester();
    void beginRun(const QString& name, Phase phase);
    void startHunt(const QString& name, const minifier::NodeSet& within);
    void collectNews();
    void addTrial(TrialRecord record);
    void finishHunt(const std::shared_ptr<const minifier::HuntResult>& result);
    void endRun();
    void endRunInVain();
    viewers::BackgroundJob::ErrorHandler endRunAs(const QString& title);
    viewers::BackgroundJob::ErrorHandler reportAs(const QString& title);

    Session& m_session;
    mutable std::shared_ptr<const NodeIndex> m_index;
    HuntState m_state;
    TrialLog m_log;
    QUndoStack m_history;
    size_t m_currentCulprit = 0;
    /// The last result that was exported, saved or restored.
    std::weak_ptr<const minifier::HuntResult> m_keptResult;
    /// The last that were saved or restored.
    std::optional<minifier::NodeSet> m_keptSuspects;

    Phase m_phase = Phase::Idle;
    HuntState m_stateBeforeRun;
    std::vector<minifier::Culprit> m_culpritsSoFar;
    std::shared_ptr<HuntChannel> m_channel;
    QTimer m_newsTimer;
    std::shared_ptr<WarmTester> m_tester;

    viewers::BackgroundJob m_runJob;
    viewers::BackgroundJob m_showJob;
    viewers::BackgroundJob m_writeJob;
    viewers::BackgroundJob m_retireJob;
};

} // namespace fxsleuth::app

#pragma once

#include "core/support/full_disk.h"
#include "minifier/trial.h"
#include "minifier/trials/allowance.h"
#include "minifier/trials/candidate.h"
#include "minifier/trials/journal.h"
#include "minifier/trials/lanes.h"

#include <set>

namespace fxsleuth::minifier {

struct Query {
    /// What to do if the answer is known. A second opinion is a trial of its own, which a resumed hunt
    /// recalls.
    enum class Memory { Use, AskSecondOpinion, Ignore };

    std::string_view pass;
    /// The nodes of the model that the candidate was made from.
    NodeSet origin;
    Failure::Kind upTo = Failure::Kind::Mismatch;
    /// Hears each answer before it is reported.
    std::function<Outcome(const Answer&)> interpret;
    /// Whether it looks for the nodes.
    bool isSearch = false;
    Memory memory = Memory::Use;
    /// Up to so many candidates that may be asked about next, for the idle lanes.
    std::function<std::vector<Candidate>(size_t count)> forecast;
};

/// A trial that has ended. It lasts for the call that it is given to.
struct TrialReport {
    std::string_view pass;
    const NodeSet& origin;
    size_t candidateSize = 0;
    Outcome outcome = Outcome::Pass;
    const Answer& answer;
};

/// Gets verdicts at the least cost: from the journal, from a lane that has run ahead, or from a new trial.
/// Any trial may throw Error, or Cancelled if the user or the budget says to stop.
class TrialRunner {
public:
    struct Listener {
        /// May be empty, and may block.
        std::function<void()> beforeTrial;
        std::function<void(const TrialReport&)> afterTrial;
    };

    struct Counts {
        int all = 0;
        int search = 0;
        int resumed = 0;
    };

    /// The settings must outlive it.
    TrialRunner(const Model& model, const HuntSettings& settings, PredicateFactory makePredicate,
                Listener listener, const std::stop_token& stop);

    /// No budget stops it, since there would be nothing to show. It sets the timeout of later trials.
    Answer askFirst(const Model& model, bool isWholeModel);
    Trial run(const Candidate& candidate, const Query& query);
    /// Waits out a pause, and throws unless there may be another trial. run() does so itself.
    void awaitTurn();
    /// Counts and reports a trial that did not go through run().
    void count(const TrialReport& report);

    Predicate& predicate() { return m_lanes.first(); }
    bool hasConverter() const { return m_hasConverter; }
    Journal& journal() { return m_journal; }
    Allowance& allowance() { return m_allowance; }
    const Counts& counts() const { return m_counts; }
    bool hasSeen(Outcome outcome) const { return m_outcomes.contains(outcome); }
    /// Whether a resumed hunt is still going through what the earlier one did. No budget stops that.
    bool isCatchingUp() const { return !m_allowance.hasStarted(); }
    Limits limits() const { return {m_timeout, m_allowance.stop()}; }

private:
    struct Ahead {
        std::string key;
        std::shared_future<Answer> trial;
    };

    void pause();
    Answer ask(const Candidate& candidate, const Query& query);
    void runAhead(const Query& query);
    bool needsRepeat(const Answer& answer, Outcome outcome, int attempts) const;
    size_t jobs();

    const HuntSettings& m_settings;
    Listener m_listener;
    Allowance m_allowance;
    Lanes m_lanes;
    Journal m_journal;
    bool m_hasConverter;
    std::optional<Seconds> m_timeout;
    std::optional<size_t> m_jobs;
    /// Between trials, the hunt cuts, measures and replays, and may have taken a full disk for an answer.
    FullDiskWatch m_disk;

    /// Trials that were started before anybody asked, the oldest first. They count only once somebody does.
    std::deque<Ahead> m_ahead;
    std::map<std::string, int> m_opinions;
    Counts m_counts;
    std::set<Outcome> m_outcomes;
};

} // namespace fxsleuth::minifier

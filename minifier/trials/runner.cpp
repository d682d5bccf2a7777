#include "minifier/trials/runner.h"

#include "minifier/cut/cut.h"
#include "minifier/trials/capacity.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// A part of the model that takes far longer than the whole has hung.
constexpr Seconds kShortestTimeout{60};
constexpr int kTimeoutFactor = 10;
constexpr int kAttemptsAfterLoss = 2;
// A fault that shows half of the time then slips through one time in 64.
constexpr int kAttemptsIfFlaky = 6;
// A forecast looks a few questions ahead, so older guesses were wrong.
constexpr size_t kTrialsAheadPerJob = 8;

std::string keyOf(const Candidate& candidate, const Query& query) {
    return fmt::format("{} {}", candidate.key(), nameOf(query.upTo));
}

Answer answerOf(const std::shared_future<Answer>& trial) try {
    return trial.get();
} catch (const FullDisk& error) {
    throw FullDisk(error.what()); // Anew, for the watches on this thread.
}

/// Trouble in a trial that ran ahead, such as a lane that cannot start, must not change the result.
std::optional<Answer> answerIfAny(const std::shared_future<Answer>& trial) try {
    return trial.get();
} catch (const std::exception&) {
    return std::nullopt;
}

} // namespace

TrialRunner::TrialRunner(const Model& model, const HuntSettings& settings, PredicateFactory makePredicate,
                         Listener listener, const std::stop_token& stop)
    : m_settings(settings), m_listener(std::move(listener)), m_allowance(settings.budget, stop),
      m_lanes(std::move(makePredicate), !settings.predicate.match.empty()), m_journal(model, settings),
      m_hasConverter(m_lanes.first().converter() != nullptr), m_timeout(settings.timeout) {
    if (!m_journal.hasVerdicts())
        m_allowance.start(0);
}

Answer TrialRunner::askFirst(const Model& model, bool isWholeModel) {
    pause();
    throwIfCancelled(m_allowance.userStop());
    const Question question{.isWholeModel = isWholeModel, .isFirst = true};
    Answer answer = answerOf(m_lanes.start(model, question, {m_timeout, m_allowance.userStop()}));
    if (!m_timeout)
        m_timeout = std::max(kShortestTimeout, kTimeoutFactor * answer.duration);
    return answer;
}

Trial TrialRunner::run(const Candidate& candidate, const Query& query) {
    std::string key = keyOf(candidate, query);
    if (query.memory == Query::Memory::AskSecondOpinion)
        key = fmt::format("{} {}", key, ++m_opinions[key]);
    const bool isJournaled = query.memory != Query::Memory::Ignore;
    if (const Answer* known = m_journal.find(key); known != nullptr && isJournaled) {
        throwIfCancelled(m_allowance.stop());
        const Answer answer = *known;
        const Outcome outcome = query.interpret(answer);
        m_counts.resumed += m_journal.recall(key) ? 1 : 0;
        m_outcomes.insert(outcome);
        return {outcome, answer.failure};
    }
    if (isJournaled)
        m_allowance.start(m_counts.all);
    for (int attempts = 1;; ++attempts) {
        awaitTurn();
        const Answer answer = ask(candidate, query);
        const Outcome outcome = query.interpret(answer);
        const bool isSettled = !needsRepeat(answer, outcome, attempts);
        if (isSettled && isJournaled)
            m_journal.keep(key, answer);
        m_counts.search += query.isSearch ? 1 : 0;
        const std::string_view pass = isSettled || outcome == Outcome::Pass ? query.pass : "worker lost";
        count({pass, query.origin, candidate.size(), outcome, answer});
        if (isSettled)
            return {outcome, answer.failure};
    }
}

void TrialRunner::awaitTurn() {
    m_disk.rethrow();
    m_allowance.requireAnother(m_counts.all);
    pause();
    throwIfCancelled(m_allowance.stop());
}

void TrialRunner::pause() {
    if (m_listener.beforeTrial)
        m_allowance.exempt(m_listener.beforeTrial);
}

void TrialRunner::count(const TrialReport& report) {
    ++m_counts.all;
    m_outcomes.insert(report.outcome);
    m_listener.afterTrial(report);
}

bool TrialRunner::needsRepeat(const Answer& answer, Outcome outcome, int attempts) const {
    // The machine may have killed the worker, and hidden our failure from this trial.
    if (outcome == Outcome::OtherFailure && answer.failure->wasWorkerLost)
        return attempts < kAttemptsAfterLoss;
    return outcome == Outcome::Pass && m_journal.isFlaky() && attempts < kAttemptsIfFlaky;
}

Answer TrialRunner::ask(const Candidate& candidate, const Query& query) {
    std::shared_future<Answer> trial;
    if (const auto ahead = std::ranges::find(m_ahead, keyOf(candidate, query), &Ahead::key);
        ahead != m_ahead.end()) {
        trial = ahead->trial;
        m_ahead.erase(ahead);
    }
    if (trial.valid() && query.memory == Query::Memory::Use) {
        runAhead(query);
        if (auto answer = answerIfAny(trial))
            return std::move(*answer);
    }
    try {
        trial = m_lanes.start(candidate.model(), {.upTo = query.upTo}, limits());
    } catch (const CutError& error) {
        return {.isSkipped = true, .log = error.what()};
    }
    runAhead(query);
    try {
        return answerOf(trial);
    } catch (const ReferenceError& error) {
        return {.isSkipped = true, .log = error.what()};
    }
}

void TrialRunner::runAhead(const Query& query) {
    // A budget of trials is for those that run, not for those that count.
    if (!query.forecast || m_settings.budget.trials || jobs() == 1)
        return;
    m_lanes.widen(jobs());
    for (const Candidate& candidate : query.forecast(std::min(m_lanes.idleCount(), jobs() - 1))) {
        const std::string key = keyOf(candidate, query);
        if (std::ranges::count(m_ahead, key, &Ahead::key) > 0 || m_journal.find(key) != nullptr)
            continue;
        try {
            m_ahead.push_back({key, m_lanes.start(candidate.model(), {.upTo = query.upTo}, limits())});
        } catch (const Error&) {
            return; // It is thrown again if that candidate is ever asked about.
        }
        if (m_ahead.size() > kTrialsAheadPerJob * jobs())
            m_ahead.pop_front();
    }
}

size_t TrialRunner::jobs() {
    // Two copies of the user's own code may write to one file, so only the user can say that it is safe.
    const bool isOurs = m_hasConverter && !m_settings.converter.name.ends_with(".py");
    if (!m_jobs)
        m_jobs = m_settings.jobs ? *m_settings.jobs : isOurs ? Capacity::measure().jobs() : 1;
    return *m_jobs;
}

} // namespace fxsleuth::minifier

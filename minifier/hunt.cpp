#include "minifier/hunt.h"

#include "core/support/installation.h"
#include "core/support/text.h"
#include "minifier/hunt/chase.h"
#include "minifier/selection/node_list.h"
#include "minifier/selection/tester.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

/// Tries the whole model or the selection, sets up the chase, and says how it ended.
class Hunt {
public:
    Hunt(const Model& model, const HuntSettings& settings, const PredicateFactory& makePredicate,
         const HuntObserver& observer, const std::stop_token& stop)
        : m_model(model), m_settings(settings), m_observer(observer), m_stop(stop),
          m_scope{positionsOf(model.graph(), settings.within), positionsOf(model.graph(), settings.pinned)},
          m_runner(model, settings, makePredicate,
                   {observer.beforeTrial, std::bind_front(&Hunt::report, this)}, stop),
          m_signer(model.graph()), m_others(m_signer),
          m_result{.settings = settings,
                   .judge = m_runner.predicate().judge(),
                   .versions = {{"fxsleuth", std::string(installation::version())}},
                   .release = releaseFor(model, settings),
                   .modelName = settings.anonymizes ? "model.pt2" : model.path().filename().string()} {
        for (const Model& method : model.allMethods()) {
            method.requireRunnable(); // Before a long conversion.
            m_signer.learn(method.graph());
            for (const Node& node : method.graph().nodes)
                m_names.push_back(node.name);
        }
        m_result.modelSize = m_names.size();
        if (!isWithin())
            m_scope.nodes = nodeRange(0, m_names.size());
        m_reference.warmUp();
        if (settings.replays)
            m_replayer.emplace(settings).warmUp();
    }

    HuntResult run() && {
        try {
            chase();
        } catch (const Cancelled&) {
            (m_stop.stop_requested() ? m_result.wasCancelled : m_result.ranOutOfBudget) = true;
            // What the earlier hunt exported is better than anything so far.
            if (m_runner.isCatchingUp())
                throw;
            if (m_result.culprits.empty())
                m_result.note = fmt::format("{} before a failure to minify had been found",
                                            m_result.wasCancelled ? "cancelled" : "the budget ran out");
        } catch (const UselessJudge&) {
            m_runner.journal().remove();
            throw;
        } catch (const Error& error) {
            keepBestDespite(error);
        }
        if (m_chase)
            conclude();
        return std::move(m_result);
    }

private:
    bool isWithin() const { return !m_settings.within.empty(); }

    void chase() {
        const Model first = isWithin() ? cutSelection() : m_model;
        const Answer answer = m_runner.askFirst(first, !isWithin());
        // The failure that --match describes may hide behind another.
        if (!answer.failure || (!answer.isWanted && m_settings.predicate.match.empty())) {
            reportFirst(answer);
            explainAbsence(answer);
            // One trial that goes wrong, as with a device unplugged, must not cost the hunt being resumed.
            if (!m_settings.resumes)
                m_runner.journal().remove();
            return;
        }
        const Model failing = answer.withFailingInputs.value_or(first);
        prepare(failing);
        m_chase->run({.nodes = m_scope.nodes,
                      .model = failing,
                      .failure = *answer.failure,
                      .isWanted = answer.isWanted,
                      .isCut = isWithin()},
                     [&] { reportFirst(answer); });
        if (m_result.culprits.empty())
            explainAbsence(answer);
        else if (!m_chase->hasProgressed())
            explainUncutModel();
    }

    Model cutSelection() try {
        makeSubject(m_model);
        return m_subject->candidate(m_scope.nodes).model();
    } catch (const CutError& error) {
        throw Error("the selection cannot be cut out: {}; choose other nodes", error.what());
    }

    void makeSubject(const Model& model) {
        const auto release = m_runner.predicate().torchRelease({m_runner.limits().timeout, m_stop});
        if (release)
            m_result.release = m_settings.release.value_or(*release);
        m_subject.emplace(model, m_reference, release.value_or(TorchRelease()),
                          Limits{m_settings.timeout, m_runner.allowance().stop()});
        m_scope.pinned = m_subject->space().withCompanions(m_scope.pinned);
        m_scope.nodes = m_subject->space().withCompanions(unionOf(m_scope.nodes, m_scope.pinned));
    }

    void prepare(const Model& failing) {
        m_result.timeout = m_runner.limits().timeout;
        m_result.versions.merge(m_runner.predicate().versions({m_result.timeout, m_stop}));
        if (!m_subject)
            makeSubject(failing);
        if (!m_runner.journal().begin(m_result.versions))
            m_result.warnings.emplace_back("the earlier hunt ran with another version of the converter or "
                                           "the script, so this one started afresh");
        m_chase.emplace(
            HuntContext{m_settings, *m_subject, m_runner, m_reference, m_signer, m_others, m_scope}, m_result,
            m_replayer ? &*m_replayer : nullptr, m_observer.onCulprit);
    }

    void reportFirst(const Answer& answer) {
        const Outcome without = answer.isSkipped && isWithin() ? Outcome::Invalid : Outcome::Pass;
        const Outcome with = answer.isWanted ? Outcome::SameFailure : Outcome::OtherFailure;
        m_runner.count({isWithin() ? "selection" : "whole model", m_scope.nodes, m_scope.nodes.size(),
                        answer.failure ? with : without, answer});
    }

    void explainAbsence(const Answer& answer) {
        if (!isWithin()) {
            m_result.note = m_runner.predicate().explainAbsence(answer);
            return;
        }
        m_result.note = summariseSelection(m_result.judge, m_scope.nodes.size(), answer) +
                        "; there is nothing to minify in it, so choose other nodes or the whole model";
    }

    void explainUncutModel() {
        if (!m_runner.hasSeen(Outcome::Pass) && !m_runner.hasSeen(Outcome::OtherFailure)) {
            m_result.note = "no part of the model could be judged: each was skipped, or could not be cut out";
            return;
        }
        m_result.note = "the model fails this way only as it was exported, so the cause may lie in its "
                        "inputs or its outputs";
        if (m_model.program().torchVersion.starts_with("2.5.") && m_subject->release().isAtLeast(2, 6))
            m_result.note += ", or the judge needs --for-torch 2.5";
    }

    /// Rethrows the error if there is nothing to show.
    void keepBestDespite(const Error& error) {
        if (m_chase && m_chase->hasProgressed() && !m_result.culprits.empty() && !m_runner.isCatchingUp()) {
            m_hasEndedInError = true;
            m_result.note =
                fmt::format("the search ended early, so a smaller graph may fail too: {}", error.what());
            return;
        }
        if (dynamic_cast<const ReferenceError*>(&error) != nullptr)
            throw Error("cannot minify without the values of a reference run, and that failed: {}",
                        error.what());
        throw;
    }

    void conclude() {
        try {
            if (m_result.ranOutOfBudget)
                m_chase->finishPastBudget();
        } catch (const Cancelled&) {
            m_result.wasCancelled = true;
        } catch (const Error& error) {
            m_result.warnings.push_back(
                fmt::format("the last culprit could not be checked: {}", error.what()));
        }
        try {
            m_chase->leaveNoSecret();
        } catch (const Error& error) {
            m_result.warnings.push_back(
                fmt::format("the last culprit could not be anonymized: {}", error.what()));
        }
        const bool isCutShort = m_result.wasCancelled || m_result.ranOutOfBudget || m_hasEndedInError;
        if (isCutShort && !m_runner.hasSeen(Outcome::Pass) &&
            m_settings.predicate.kind == PredicateSettings::Kind::Script)
            m_result.warnings.emplace_back(
                "no candidate has passed so far, so the script may fail on everything");
        m_result.resumedTrials = m_runner.counts().resumed;
        m_result.isFlaky = m_runner.journal().isFlaky();
        if (m_result.isFlaky) {
            m_result.warnings.emplace_back(
                "the failure is flaky: one candidate got two verdicts, so each pass was "
                "tried again, and the repro may need several runs");
        }
        warnOfPassingReplays();
        warnOfSeededValues();
        m_result.otherFailures = m_others.list();
        if (!m_settings.anonymizes)
            return;
        // Both quote the model.
        for (OtherFailure& other : m_result.otherFailures)
            other.failure = {
                .kind = other.failure.kind, .stage = other.failure.stage, .type = other.failure.type};
    }

    void warnOfPassingReplays() {
        const auto hasPassed = [](const Culprit& culprit) {
            return culprit.replay && culprit.replay->status == ReplayResult::Status::Passed;
        };
        if (m_result.isFlaky || std::ranges::none_of(m_result.culprits, hasPassed))
            return;
        m_result.isFlaky = true;
        m_result.warnings.emplace_back(
            "a repro passed when it was replayed, so the failure is flaky or depends on "
            "earlier conversions in the same process");
    }

    void warnOfSeededValues() {
        const NodeSet seeded = m_subject->seededNodes();
        if (seeded.empty())
            return;
        m_result.warnings.push_back(fmt::format(
            "LibTorch cannot run {}{}, so seeded values stand in for the results",
            countOf(seeded.size(), "node"),
            m_settings.anonymizes ? "" : fmt::format(" (first {})", m_subject->node(seeded[0]).op)));
    }

    void report(const TrialReport& trial) {
        m_result.trials = m_runner.counts().all;
        m_result.searchTrials = m_runner.counts().search;
        if (!m_observer.onTrial)
            return;
        std::vector<std::string> candidate(trial.origin.size());
        std::ranges::transform(trial.origin, candidate.begin(), [&](size_t node) { return m_names[node]; });
        m_observer.onTrial(
            {.trial = m_result.trials,
             .pass = std::string(trial.pass),
             .candidateSize = trial.candidateSize,
             .outcome = trial.outcome,
             .best = m_result.culprits.empty() ? std::vector<std::string>() : m_result.culprits.back().nodes,
             .modelSize = m_result.modelSize,
             .candidate = std::move(candidate),
             .failure = trial.answer.failure,
             .log = trial.answer.printed(),
             .duration = trial.answer.duration});
    }

    const Model& m_model;
    const HuntSettings& m_settings;
    const HuntObserver& m_observer;
    std::stop_token m_stop;
    Scope m_scope;
    /// Of all nodes, method after method.
    std::vector<std::string> m_names;
    Reference m_reference;
    TrialRunner m_runner;
    Signer m_signer;
    OtherFailures m_others;
    HuntResult m_result;
    std::optional<Replayer> m_replayer;
    std::optional<Subject> m_subject;
    std::optional<Chase> m_chase;
    bool m_hasEndedInError = false;
};

} // namespace

HuntResult hunt(const Model& model, const HuntSettings& settings, const HuntObserver& observer,
                const std::stop_token& stop) {
    const TorchRelease release = releaseFor(model, settings);
    return hunt(model, settings, [&] { return makePredicate(settings, release); }, observer, stop);
}

HuntResult hunt(const Model& model, const HuntSettings& settings, const PredicateFactory& makePredicate,
                const HuntObserver& observer, const std::stop_token& stop) {
    return Hunt(model, settings, makePredicate, observer, stop).run();
}

} // namespace fxsleuth::minifier
